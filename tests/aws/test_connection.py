"""Profiles, credentials, bad input and secrets."""

import base64
import socket
import sys

import pytest

from salt_ext.aws import session
from salt_ext.sandbox import Faults
from tests.support.minion import PUBLIC_KEY, Results, state

MAIN = {"cidr_block": "10.0.0.0/16"}
OTHER = {"access_key": "AKIA222222222222", "secret_key": "other-secret-value"}


def vpc_names(cloud, **where):
    vpcs = cloud.aws("ec2", **where).describe_vpcs()["Vpcs"]
    return [tag["Value"] for each in vpcs for tag in each.get("Tags", ()) if tag["Key"] == "Name"]


@pytest.fixture
def dead_endpoint():
    """A loopback port of ours on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


class TestProfiles:
    def test_the_default_key_a_named_key_and_a_mapping(self, cloud, minion, highstate):
        minion.pillar = {"aws": {"region": "eu-west-1"}, "teams": {"b": OTHER}}

        highstate(
            {
                "default": state("aws_vpc.present", **MAIN),
                "override": state("aws_vpc.present", region=" US-WEST-2", **MAIN),
                "named": state("aws_vpc.present", profile="teams:b", **MAIN),
                "given": state("aws_vpc.present", profile={}, **MAIN),
            }
        ).ok()

        assert vpc_names(cloud, region="eu-west-1") == ["default"]
        assert vpc_names(cloud, region="us-west-2") == ["override"]
        assert vpc_names(cloud, access_key=OTHER["access_key"]) == ["named"]
        assert vpc_names(cloud) == ["given"]

    def test_one_name_in_two_accounts_and_regions_is_never_mixed_up(self, cloud, highstate):
        places = {"a": {}, "b": {"profile": OTHER}, "c": {"region": "eu-west-1"}}
        states = {
            key: state("aws_vpc.present", name="main", **MAIN, **at) for key, at in places.items()
        }

        assert set(highstate(states, test=True).ok().changes) == set(places)
        assert set(highstate(states).ok().changes) == set(places)
        assert len({each["resource"]["id"] for each in highstate(states).unchanged().values()}) == 3

    def test_a_role_is_assumed(self, cloud, converge):
        profile = {"role_arn": "arn:aws:iam::222222222222:role/deploy"}

        converge("aws_vpc.present", "main", profile=profile, **MAIN)

        assert (vpc_names(cloud), vpc_names(cloud, access_key=OTHER["access_key"])) == (
            [],
            ["main"],
        )

    def test_a_role_that_is_refused(self, cloud, refused):
        cloud.refuse("AssumeRole", "AccessDenied", status=403, times=99)
        profile = {"role_arn": "arn:aws:iam::222222222222:role/deploy"}

        assert "sts:AssumeRole" in refused("aws_vpc.present", "main", profile=profile, **MAIN)

    def test_a_profile_of_the_aws_files(self, cloud, converge, refused, tmp_path, monkeypatch):
        (tmp_path / "config").write_text(
            "[profile b]\nregion=eu-west-1\n"
            "aws_access_key_id=AKIA222222222222\naws_secret_access_key=x\n"
        )
        monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
        monkeypatch.delenv("AWS_DEFAULT_REGION")

        converge("aws_vpc.present", "main", profile={"aws_profile": "b"}, **MAIN)

        assert vpc_names(cloud, region="eu-west-1", access_key=OTHER["access_key"]) == ["main"]
        assert "(typo)" in refused("aws_vpc.present", "main", profile={"aws_profile": "typo"})

    def test_iam_needs_no_region(self, cloud, converge, monkeypatch):
        monkeypatch.delenv("AWS_DEFAULT_REGION")

        converge("aws_iam_role.present", "web")

        assert len(cloud.true_ids("role")) == 1


class TestBadInput:
    @pytest.mark.parametrize(
        ("arguments", "cause"),
        [
            ({"cidr_blok": "10.0.0.0/16"}, "`cidr_blok` is unknown (did you mean `cidr_block`?)"),
            ({"cidr_block": "10.0.0.0/33"}, "not a CIDR block such as"),
            ({"cidr_block": "10.0.0.0/8"}, "between /16 and /28"),
            ({}, "give `cidr_block`"),
            ({"dns_support": "maybe"}, "`dns_support`: should be a valid boolean"),
            ({"region": "us-east-1a"}, "its region is us-east-1"),
            ({"timeout": "soon"}, "`timeout`"),
            ({"profile": "typo"}, "The profile 'typo' was not found"),
            ({"profile": {"secret": "hunter2"}}, "did you mean `secret_key`?"),
            ({"profile": {"access_key": "hunter2"}}, "give both"),
            ({"profile": {"endpoint_url": "localhost"}}, "needs a URL"),
            ({"profile": "{'secret_key': 'hunter2'}"}, "given as text"),
        ],
    )
    def test_arguments(self, cloud, refused, arguments, cause):
        comment = refused("aws_vpc.present", "main", **arguments)

        assert cause in comment and "hunter2" not in comment

    def test_an_unknown_name_fails_at_once_on_a_lagging_cloud(self, cloud, clock, refused):
        cloud.faults.lag, start = 10, clock.time()

        assert "No VPC has the name or id 'mian'" in refused(
            "aws_subnet.present", "a", vpc="mian", cidr_block="10.0.1.0/24"
        )
        assert clock.time() == start

    def test_no_region(self, refused, monkeypatch):
        monkeypatch.delenv("AWS_DEFAULT_REGION")

        assert "set AWS_DEFAULT_REGION" in refused("aws_vpc.present", "main", **MAIN)

    def test_no_credentials(self, refused, monkeypatch):
        monkeypatch.delenv("AWS_ACCESS_KEY_ID")
        monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")

        assert "No AWS credentials were found" in refused("aws_vpc.present", "main", **MAIN)

    def test_a_refused_permission_is_named_and_not_retried(self, cloud, apply):
        refusal = cloud.refuse("CreateVpc", "UnauthorizedOperation", status=403, times=99)

        result = apply("aws_vpc.present", "main", **MAIN)

        assert (result["result"], result["changes"], refusal.fired) == (False, {}, 1)
        assert "Allow ec2:CreateVpc" in result["comment"]

    def test_a_refused_create_does_not_hold_up_the_next_run(self, cloud, clock, apply):
        cloud.refuse("CreateVpc", "VpcLimitExceeded")
        apply("aws_vpc.present", "main", **MAIN)
        start = clock.time()

        assert apply("aws_vpc.present", "main", **MAIN)["result"] is True
        assert clock.time() - start < 5

    def test_a_dead_endpoint_is_tried_once_for_the_whole_run(self, minion, clock, dead_endpoint):
        minion.pillar["aws"], start = {"endpoint_url": dead_endpoint}, clock.time()

        failures = minion.highstate("stack").failures

        assert len(failures) == 7 and clock.time() - start < 2
        assert all(f"Cannot connect to {dead_endpoint}" in each for each in failures.values())

    def test_an_endpoint_that_never_answers(self, refused):
        with socket.create_server(("127.0.0.1", 0)) as silent:
            profile = {
                "endpoint_url": f"http://127.0.0.1:{silent.getsockname()[1]}",
                "read_timeout": 0.05,
            }

            assert "got no reply" in refused("aws_vpc.present", "main", profile=profile, **MAIN)

    def test_a_missing_library_is_named(self, refused, monkeypatch):
        monkeypatch.setitem(sys.modules, "botocore.session", None)
        session._boto.cache_clear()
        unused = {"access_key": "AKIANEVERUSED", "secret_key": "fake"}

        assert "needs the library botocore" in refused("aws_vpc.present", "main", profile=unused)

    def test_a_timeout_names_the_resource_and_its_last_state(self, cloud, apply):
        cloud.reset(Faults(lag=10, flicker=0))

        result = apply("aws_vpc.present", "main", timeout=12, **MAIN)

        (vpc,) = cloud.true_ids("vpc")
        assert f"VPC main ({vpc})" in result["comment"] and "pending" in result["comment"]
        assert (result["result"], result["changes"]["name"]["new"]) == (False, "main")

    def test_a_long_wait_says_what_it_waits_for(self, cloud, apply, caplog):
        cloud.faults.lag = 8
        caplog.set_level("INFO")

        apply("aws_vpc.present", "main", **MAIN)

        assert "Waiting for VPC main" in caplog.text


def test_an_error_that_quotes_the_request_is_redacted(cloud, apply, machine):
    encoded = base64.b64encode(b"password=hunter2").decode()
    cloud.refuse(
        "RunInstances",
        "InvalidUserData.Malformed",
        f"Bad: {encoded} {cloud.env()['AWS_ACCESS_KEY_ID']}",
    )

    comment = apply("aws_instance.present", "web", user_data="password=hunter2", **machine)[
        "comment"
    ]

    assert "Bad: (hidden) (hidden)" in comment


@pytest.mark.cli
class TestSaltCall:
    @pytest.mark.slow
    def test_bad_input_fails_cleanly_and_changes_nothing(
        self, cloud, salt_call, dead_endpoint, monkeypatch
    ):
        ec2 = cloud.aws("ec2")
        tags = [{"ResourceType": "vpc", "Tags": [{"Key": "Name", "Value": "twice"}]}]
        for _ in range(2):
            ec2.create_vpc(CidrBlock="10.0.0.0/16", TagSpecifications=tags)
        before = cloud.leftovers()
        cloud.refuse("CreateVpc", "UnauthorizedOperation", status=403)
        for name in ("AWS_DEFAULT_REGION", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
            monkeypatch.delenv(name)
        keys = {"access_key": "AKIAFAKE", "secret_key": "fake"}
        good = {"region": "us-east-1", **keys}
        salt_call.configure(aws=good)
        cases = {
            "did you mean": state("aws_vpc.present", cidr_blok="10.0.0.0/16"),
            "not a CIDR": state("aws_vpc.present", cidr_block="10.0.0/16"),
            "No VPC has": state("aws_subnet.present", vpc="typo", cidr_block="10.0.1.0/24"),
            "More than one": state("aws_vpc.absent", name="twice"),
            "No AWS region": state("aws_vpc.present", profile=keys, **MAIN),
            "No AWS credentials": state("aws_vpc.present", profile={"region": "us-east-1"}, **MAIN),
            "Allow ec2": state("aws_vpc.present", **MAIN),
            "Cannot connect": state(
                "aws_vpc.present", profile=good | {"endpoint_url": dead_endpoint}
            ),
        }

        finished = salt_call(*salt_call.state_arguments(cases))

        failures = Results.of(finished.returned).failures
        assert [cause for cause in cases if cause not in failures.get(cause, "")] == []
        assert finished.code == 1 and "Traceback" not in finished.out + finished.err
        assert cloud.leftovers() == before

    @pytest.mark.slow
    def test_execution_functions(self, cloud, salt_call):
        made = salt_call(
            "aws_instance.create",
            "web",
            "count=2",
            f"image={cloud.image}",
            "instance_type=t3.micro",
        )
        ids = sorted(each["id"] for each in made.returned)
        assert (made.code, ids) == (0, cloud.true_ids("instance"))
        for function, power in (("stop", "stopped"), ("start", "running"), ("reboot", "running")):
            assert salt_call(f"aws_instance.{function}", ids[0]).code == 0
            held = cloud.aws("ec2").describe_instances(InstanceIds=ids[:1])["Reservations"][0]
            assert held["Instances"][0]["State"]["Name"] == power

        failed = salt_call("aws_instance.stop", "web")

        assert failed.code == 1 and "Traceback" not in failed.err and ids[1] in failed.err

    @pytest.mark.slow
    def test_no_secret_reaches_the_output_the_log_or_the_cache(self, cloud, salt_call, tmp_path):
        secrets = {
            "access_key": "AKIASECRETKEYID",
            "secret_key": "s3cr3t-k3y",
            "session_token": "s3cr3t-t0k3n",
        }
        log = salt_call.root / "debug.log"
        salt_call.configure(log_file=str(log), log_level_logfile="debug")
        salt_call.set_pillar({"aws": secrets, "boot": "password=hunter2"})
        cloud.drop_reply("RunInstances")
        sls = f"""
key: {{aws_key_pair.present: [save_private_key: {tmp_path / "key"}]}}
other: {{aws_key_pair.present: [public_key: {PUBLIC_KEY}]}}
web:
  aws_instance.running:
    - image: {cloud.image}
    - instance_type: t3.micro
    - user_data: {{{{ pillar['boot'] }}}}
"""

        finished = salt_call(*salt_call.state_arguments(sls), "-l", "debug")

        Results.of(finished.returned).ok()
        journal = [
            p.read_text(errors="replace")
            for p in (salt_call.cachedir / "salt_ext").rglob("*")
            if p.is_file()
        ]
        seen = "".join([finished.out, finished.err, log.read_text(), *journal])
        assert "Calling ec2:RunInstances" in finished.err and '"request"' in seen
        private = (tmp_path / "key").read_text().splitlines()[3]
        hidden = [
            *secrets.values(),
            "hunter2",
            base64.b64encode(b"password=hunter2").decode(),
            private,
        ]
        assert [each for each in hidden if each in seen] == []

    def test_an_unrelated_call_imports_nothing_of_ours(self, salt_call, monkeypatch):
        monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")

        imports = salt_call("test.ping").err

        assert "salt.loader" in imports
        assert [each for each in ("botocore", "pydantic", "salt_ext.core") if each in imports] == []
