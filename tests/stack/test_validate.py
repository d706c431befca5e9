"""infra.validate finds every fault of the files at once, and asks the cloud nothing."""

import pytest

from salt_ext.stack.text import render
from tests.support.minion import EXAMPLES

FAULTY = """
main: {aws_vpc.present: [cidr_blok: 10.0.0.0/16, dns_hostnames: perhaps]}
typo: {aws_subnet.present: [vpc: mian, cidr_block: 10.0.1.0/33]}
bad-ref: {aws_sqs_queue.present: [tags: {net: "{{ salt['aws_vpc.ref']('main', 'idd') }}"}]}
bad-slot: {aws_sqs_queue.present: [tags: {net: '__slot__:salt:aws_vpc.get(main).nope'}]}
bad-function: aws_sqs_queue.presnt
bad-module: aws_sqs_queu.present
not-cloud: {cmd.run: [name: "echo {{ salt['aws_vpc.ref']('main', 'id') }}"]}
old: {boto_sqs.present: [atributes: {}]}
gone: aws_iam_role.absent
user: {aws_launch_template.present: [instance_profile: gone, listen: [nobody]]}
{% for one, other in ('ab', 'ba', 'cd', 'dc') %}
{{ one }}: {aws_sqs_queue.present: [tags: {peer: "{{ salt['aws_sqs_queue.ref'](other, 'arn') }}"}]}
{% endfor %}
later:
  aws_subnet.present:
    - vpc: main
    - cidr_block: {{ salt['aws_vpc.ref']('main', 'cidr_block') }}
    - map_public_ip: __slot__:salt:test.true()
"""


@pytest.fixture(autouse=True)
def _no_credentials(cloud, monkeypatch):
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_DEFAULT_REGION"):
        monkeypatch.delenv(name, raising=False)
    yield
    assert cloud.calls == []


def by_id(findings):
    found = {}
    for each in findings:
        found[each["id"]] = f"{found.get(each['id'], '')} {each['message']}"
    return found


def test_all_faults_are_reported_at_once(infra):
    report = infra("validate", FAULTY)
    faults = by_id(report["faults"])
    expected = {
        "main": ("did you mean `cidr_block`", "`dns_hostnames`"),
        "typo": ("`cidr_block`",),
        "bad-ref": ("did you mean `id`",),
        "bad-slot": ("`nope` is unknown",),
        "bad-function": ("did you mean `present`",),
        "bad-module": ("Did you mean `aws_sqs_queue`",),
        "not-cloud": ("only a cloud state",),
        "old": ("did you mean `attributes`",),
        "user": ("the state gone removes", "`listen: nobody` matches no state"),
        "b": ("b -> a -> b",),
        "d": ("d -> c -> d",),
    }
    assert report["retcode"] == 1 and faults.keys() == expected.keys(), faults
    assert all(part in faults[key] for key, parts in expected.items() for part in parts), faults
    assert "Did you mean `main`" in by_id(report["warnings"])["typo"]
    assert "! given: typo (aws_subnet.present)\n    `cidr_block`" in render(report, False)


def test_a_bad_requisite_or_file_hides_no_other_fault(infra, write):
    write("broken", "a: [")
    sls = "a: {aws_sqs_queue.present: [require: [nobody]]}\nb: {aws_sqs_queue.present: [dealy: 1]}"
    text = render(infra("validate", sls, "broken", "lost"), False)
    assert all(each in text for each in ("! broken", "! lost", "nobody", "`dealy` is unknown"))


@pytest.mark.slow
@pytest.mark.parametrize("example", sorted(each.stem for each in EXAMPLES.glob("*.sls")))
def test_the_examples_are_valid(infra, example):
    assert infra("validate", example)["faults"] == []


def test_a_ref_whose_name_is_an_unset_key_is_a_fault(infra):
    ref = "{{ salt['aws_vpc.ref'](pillar.get('vpc'), 'id') }}"
    report = infra("validate", f"web: {{aws_security_group.present: [vpc: {ref}]}}\n")
    assert "The name is null" in by_id(report["faults"])["web"]


def test_a_bad_policy_beside_a_ref_and_a_changed_number_are_faults(infra):
    sls = """
jobs: aws_sqs_queue.present
note: {aws_s3_object.present: [bucket: site, contents: 007]}
worker:
  aws_iam_role.present:
    - policies:
        work:
          Statement:
            - Effect: Allow.
              Action: '*'
              Resource: {{ salt['aws_sqs_queue.ref']('jobs', 'arn') }}
"""
    faults = by_id(infra("validate", sls)["faults"])

    assert "YAML has changed `contents`" in str(faults["note"])
    assert "`Effect` is Allow or Deny" in str(faults["worker"])
