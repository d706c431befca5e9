"""What the text of an SLS gives away without being rendered."""

import pytest

from salt_ext.stack.owned import Owned
from salt_ext.stack.sls_text import SlsText

ARN = "arn:aws:sqs:us-east-1:123456789012:dev-jobs"
QUEUE = Owned("aws_sqs_queue", {"id": "dev-jobs", "name": "dev-jobs", "arn": ARN}, "shop", None)
STATE = "aws_sqs_queue.present"


@pytest.mark.parametrize(
    "text",
    [
        f"dev-jobs:\n  {STATE}: []\n",
        f"dev-jobs:\r\n  {STATE}\r\n",
        "dev-jobs:\n  aws_sqs_queue:\n    - present\n",
        f"work:\n  {STATE}:\n    - name: 'dev-jobs'\n",
        f"work:\n  {STATE}:\n    - names: [mail, dev-jobs]\n",
        f"work: {{{STATE}: [renamed_from: dev-jobs]}}",
        f'#!json\n{{"dev-jobs": {{"{STATE}": []}}}}',
        "dev-jobs: boto_sqs.present",
        f"extend:\n  work:\n    {STATE}:\n      - name: dev-jobs\n",
        "{{ saltenv }}-jobs: " + STATE,
        "{{ pillar.queue }}: " + STATE,
        "{% for q in pillar.queues %}\n{{ q }}:\n  " + STATE + "\n{% endfor %}",
        "{% for q in pillar.queues %}{{ q }}: " + STATE + "{% endfor %}",
        "{% for q in ['mail', 'jobs'] %}\ndev-{{ q }}: " + STATE + "\n{% endfor %}",
        "{% set q = 'mail' %}{% set q, r = pillar.pair %}\n{{ q }}: " + STATE,
        "{% if x %}dev{% else %}prod{% endif %}-jobs: " + STATE,
        "{% if x %}\na: {" + STATE + ": [name: dev-jobs]}\n{% else %}\na: test.nop\n{% endif %}",
        "{% set all = {'dev-jobs': {'" + STATE + "': []}} %}\n{{ all | yaml }}",
        "dev-jobs:\n  " + STATE + ":\n    {{ shared_arguments() }}\n    - stack: {{ s }}\n",
        "dev-jobs:\n  aws_sqs_queue.{{ goal }}: []\n",
        f"dev-jobs:\n  {STATE}: [\n",
        f"mail: &queue\n  {STATE}: []\ndev-jobs:\n  <<: *queue\n",
        f"<<: [{{dev-jobs: {STATE}}}]",
        f"work: {{{STATE}: [{{<<: {{name: dev-jobs}}}}]}}",
        "{% include 'anchors.yaml' %}\ndev-jobs: *queue",
        f"queues:\n  dev-jobs:\n    {STATE}: []\n",
        "dev-jobs:\n  aws_{{ pillar.service }}_queue.present: []",
        "dev-jobs:\n  {{ pillar.function }}: []",
        f"#!py\ndef run():\n    return {{name: '{STATE}' for name in __pillar__['queues']}}",
    ],
)
def test_a_text_that_may_declare_the_queue(text):
    assert SlsText(text, "dev").may_declare(QUEUE)


@pytest.mark.parametrize(
    "text",
    [
        "",
        f"dev-jobs-old: {STATE}\njobs: {STATE}",
        f"# dev-jobs: {STATE}\nmail: {STATE}",
        "{# dev-jobs: " + STATE + " #}\nmail: " + STATE,
        "dev-jobs: aws_sqs_queue.absent",
        "{{ name }}:\n  {{ module }}.installed: []",
        "x:\n  cmd.run:\n    - env:\n        {{ key }}: {{ value }}",
        f"dev-jobs: aws_sns_topic.present\nmail: {{{STATE}: [tags: {{for: dev-jobs}}]}}",
        f"dev-jobs: {{{STATE}: [stack: other]}}",
        "{{ pillar.env }}-mail: " + STATE,
        "{{ pillar.topic }}: aws_sns_topic.present\nmail: " + STATE,
        "{% for q in ['mail', 'post'] %}\n{{ q }}: " + STATE + "\n{% endfor %}",
        "mail:\n  " + STATE + ":\n    - delay: {{ pillar.delay }}\n    {{ more() }}\n",
    ],
)
def test_a_text_that_cannot_declare_the_queue(text):
    assert not SlsText(text, "dev").may_declare(QUEUE)


def test_imported_data_counts_as_an_import():
    text = SlsText("{% import_yaml 'queues.yaml' as states %}{{ states | yaml }}", "dev")
    assert list(text.imports()) == ["queues.yaml"]


def test_the_name_of_the_saltenv_is_known():
    text = "{{ saltenv }}-jobs: " + STATE
    assert not SlsText(text, "prod").may_declare(QUEUE)
    assert SlsText(text, None).may_declare(QUEUE)


@pytest.mark.parametrize(
    ("text", "names_it"),
    [
        ("x: {cmd.run: [name: {{ salt['aws_sqs_queue.get']('dev-jobs').url }}]}", True),
        ("x: {file.managed: [contents: '__slot__:salt:aws_sqs_queue.get(dev-jobs).arn']}", True),
        ("x: {aws_sns_topic.present: [subscriptions: [queue: dev-jobs]]}", True),
        (f"x: {{aws_iam_policy.present: [document: {{Resource: '{ARN}'}}]}}", True),
        (f"x: {{aws_iam_policy.present: [document: {{Resource: '{ARN}-old'}}]}}", False),
        ("x: {cmd.run: [name: echo dev-jobs]}", False),
    ],
)
def test_whether_a_text_names_the_queue(text, names_it):
    assert SlsText(text, "dev").names(QUEUE) is names_it
