"""Every example of the README and the guides runs, on the sandbox."""

import functools
import re
import shlex
import textwrap
from pathlib import Path

import pytest
import yaml
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from salt.utils.args import parse_input

from salt_ext.aws.profile import AwsProfile
from salt_ext.salt_io.host import SaltHost
from salt_ext.stack import commands
from salt_ext.stack.request import Roster
from salt_ext.stack.text import render

pytestmark = pytest.mark.sweep

ROOT = Path(__file__).parents[2]
TUTORIAL = ROOT / "docs/tutorial.md"
"""test_tutorial.py runs this page in a real shell."""
PAGES = [ROOT / "README.md", *sorted(set((ROOT / "docs").glob("*.md")) - {TUTORIAL})]
_STATE = re.compile(r"^  \w+\.\w+:", re.M)

NETWORK = """
main: {aws_vpc.present: [cidr_block: 10.0.0.0/16]}
{% for name in ('web-a', 'web-b', 'shop-a', 'shop-b') %}
{{ name }}:
  aws_subnet.present:
    - vpc: main
    - cidr_block: 10.0.{{ loop.index }}.0/24
    - zone: us-east-1{{ name[-1] }}
{% endfor %}
"""
MACHINE = "image: {{ pillar['image'] }}, instance_type: t3.micro"
GIVEN = {
    "auto-scaling.md": NETWORK
    + """
web: {aws_security_group.present: [vpc: main], aws_target_group.present: [vpc: main, port: 80]}
""",
    "data.md": NETWORK,
    "environments.md": "main: {aws_vpc.present: [cidr_block: 10.0.0.0/16, stack: network]}\n",
    "ownership.md": f"web: {{aws_instance.running: [{MACHINE}]}}\n",
    "references.md": f"web: {{aws_launch_template.present: [{MACHINE}]}}\n",
}
"""What a page's examples take for granted."""
ELSEWHERE = ("state.orchestrate", "infra.enroll")
"""These need a master: tests/stack/test_master.py and tests/minions run them."""
ANYBODY = '{"Statement": [{"Effect": "Allow", "Principal": "*", "Action": "sts:AssumeRole"}]}'
USER_TYPE = {
    "typeName": "AWS::IAM::User",
    "properties": {
        "UserName": {"type": "string"},
        "Path": {"type": "string"},
        "Groups": {"type": "array", "items": {"type": "string"}},
    },
    "primaryIdentifier": ["/properties/UserName"],
    "createOnlyProperties": ["/properties/UserName"],
    "handlers": {
        key: {"permissions": []} for key in ("create", "read", "update", "delete", "list")
    },
}


@functools.cache
def public_key():
    key = rsa.generate_private_key(65537, 2048).public_key()
    return key.public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()


def blocks(page, *languages):
    found = re.findall(r"^ *```(\w*)\n(.*?)^ *```", page.read_text(), re.S | re.M)
    return [textwrap.dedent(text) for language, text in found if language in languages]


def states_of(page):
    return [text for text in blocks(page, "yaml") if _STATE.search(text)]


def commands_of(page):
    lines = "".join(blocks(page, "sh", "bash", "console")).splitlines()
    return [
        shlex.split(line.removeprefix("$ ").partition(" > ")[0], comments=True) for line in lines
    ]


def pages_with(what):
    return pytest.mark.parametrize("page", [*filter(what, PAGES)], ids=lambda page: page.name)


@pages_with(states_of)
def test_its_states_converge(cloud, minion, page, tmp_path, monkeypatch):
    monkeypatch.setattr(SaltHost, "master_key", lambda _: public_key())
    cloud.add_image("ami-0123456789abcdef0")
    cloud.add_resource_type(USER_TYPE)
    minion.write("web/boot.sh", "#!/bin/sh\necho {{ queue }}\n")
    for text in blocks(page, "yaml"):
        minion.pillar |= yaml.safe_load(text) if text.startswith("# Pillar") else {}
    minion.pillar["shop"] = {"api_token": "not a real one"}
    if "audit" in minion.pillar:
        cloud.aws("iam").create_role(RoleName="salt", AssumeRolePolicyDocument=ANYBODY)
    if page.name in GIVEN:
        minion.highstate(GIVEN[page.name]).ok()

    for text in states_of(page):
        if "snapshot: before-upgrade" in text:
            minion.call("aws_rds_instance.create_snapshot", "shop-db", "before-upgrade")
        sls = text.replace("/etc/shop/", f"{tmp_path}/")
        assert minion.highstate(sls).ok().changes
        writes = len(cloud.writes())
        minion.highstate(sls).unchanged()
        assert len(cloud.writes()) == writes


@pages_with(lambda page: len(blocks(page, "yaml")) > len(states_of(page)))
def test_its_settings_are_valid(page):
    for text in set(blocks(page, "yaml")) - set(states_of(page)):
        settings = yaml.safe_load(text)
        assert isinstance(settings, dict)
        for key, model in (("aws", AwsProfile), ("audit", AwsProfile), ("infra_roster", Roster)):
            model.check(settings.get(key, {}))


def salt_commands(page):
    """The function and the arguments of each."""
    found = []
    for program, *words in filter(None, commands_of(page)):
        words = [it for it in words if not it.startswith("-") and it != "etc"]
        if program in ("salt-call", "salt-run") and "enroll=True" not in words:
            found += [] if words[0] in ELSEWHERE else [(program, *words)]
    return found


@pages_with(salt_commands)
def test_its_commands_succeed(cloud, minion, infra, page, tmp_path, monkeypatch):
    monkeypatch.setattr(commands, "_fire", lambda *_: None)
    monkeypatch.chdir(tmp_path)
    minion.write("web.sls", states_of(PAGES[0])[0])
    vpc = {"ResourceType": "vpc", "Tags": [{"Key": "Name", "Value": "main"}]}
    if page.name == "existing-account.md":
        cloud.aws("ec2").create_vpc(CidrBlock="10.9.0.0/16", TagSpecifications=[vpc])
    if page.name == "as-declared.md":
        infra.ok("apply", "web", stack="blue")
    if page.name == "data.md":
        minion.highstate(NETWORK + states_of(page)[0]).ok()
    machine = "i-0123456789abcdef0"
    if page.name in ("references.md", "waiters.md"):
        minion.highstate("web").ok()
        machine = cloud.true_ids("instance")[0]

    for program, function, *words in salt_commands(page):
        words = [
            it.replace("/srv/salt", str(infra.states)).replace("i-0123456789abcdef0", machine)
            for it in words
        ]
        arguments, options = parse_input(words, condition=False)
        if program == "salt-run":
            infra.ok(function.removeprefix("infra."), *arguments, **options)
        elif function == "state.apply":
            minion.highstate(*arguments).ok()
        else:
            assert minion.call(function, *arguments, **options)


def test_the_readme_shows_the_plan_as_it_is_printed(infra):
    (printed,) = blocks(PAGES[0], "console")

    report = infra.ok("plan", states_of(PAGES[0])[0], stack="blue")

    assert render(report, False).strip() == printed.partition("\n")[2].strip()


def test_each_make_target_exists():
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.M)
    pages = [*PAGES, *ROOT.glob("docs/maintainers/*.md"), ROOT / "CONTRIBUTING.md"]
    named = {
        it
        for page in pages
        for it in re.findall(r"[`\n ]make ([a-z-]+)(?:`|  | ARGS|\n)", page.read_text())
    }

    assert named - set(targets) == set()
