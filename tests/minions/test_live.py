"""With a real master and real minions, each started by its machine's own user data."""

import tempfile

import pytest

from tests.aws.autoscaling.helpers import member_ids, sizes
from tests.minions.live import Site, eventually
from tests.minions.office import key
from tests.support.minion import state
from tests.support.servers import LOOPBACK

pytestmark = [pytest.mark.slow, pytest.mark.cli]

ROLE = """
{{ opts['root_dir'] }}/role:
  file.managed:
    - contents: {{ pillar['infra']['tags']['role'] }} of {{ pillar['infra']['stack'] }}
"""


@pytest.fixture
def site(cloud):
    # Not under pytest's folder, whose path is too long for Salt's sockets.
    with tempfile.TemporaryDirectory(prefix="salt-") as folder:
        site = Site(folder, cloud)
        site.write("top.sls", "base: {'infra:tags:role:*': [{match: pillar}, role]}")
        site.write("role.sls", ROLE)
        yield site


def group(cloud, release, **more):
    minion = {"master": LOOPBACK, "grains": {"release": release}}
    launch = {"image": cloud.image, "instance_type": "t3.micro", "instance_tags": {"role": "web"}}
    limits = {"zones": ["us-east-1a"], "max_size": 2, "replace_outdated": True, "timeout": 240}
    template = state("aws_launch_template.present", minion=minion, **launch)
    return {"web": template | state("aws_asg.present", launch_template="web", **limits, **more)}


def test_from_an_empty_account_to_a_highstate_past_an_impostor(cloud, site):
    def impostor_first(box):
        if box.id in cloud.true_ids("instance", name="shop-db"):
            site.start_box(site.box("impostor", box.id))
            eventually(lambda: box.id in site.keys("minions_pre"))

    site.before_boot = impostor_first
    with site.running():
        done = site.run("state.orchestrate", "minions")
        assert done.code == 0, done

        ids, (db,) = cloud.true_ids("instance"), cloud.true_ids("instance", name="shop-db")
        roles = {each: site.boxes[each].path("/role").read_text() for each in ids}
        assert roles == dict.fromkeys(ids, "web of shop\n") | {db: "db of shop\n"}
        assert site.keys() == site.own_keys(ids) and len(ids) == 3
        assert site.fired("accepted") == site.fired("ready") == ids
        assert db in site.fired("refused")
        forged = site.own_keys(["impostor"])["impostor"].strip()
        tries = [it["data"] for it in site.events if it["tag"] in ("salt/auth", "salt/key")]
        assert {it["act"] for it in tries if it.get("pub", "").strip() == forged} <= {
            "pend",
            "denied",
        }
        assert not site.boxes["impostor"].path("/role").exists()
        cached = (each for each in site.cachedir.glob("jobs/**/*") if each.is_file())
        assert {b"PRIVATE KEY" in each.read_bytes() for each in cached} == {False}

        cloud.calls.clear()
        again = site.run("infra.apply", "minions.machines", "stack=shop", "enroll=True")
        assert again.data["summary"] == "7 unchanged. Minions: 3 unchanged."
        assert (again.code, cloud.writes()) == (0, [])


def test_a_roll_leaves_no_dead_key_and_a_bad_highstate_stops_it(cloud, site):
    def apply(release):
        sls = group(cloud, release, min_size=2, wait_for_highstate=True)
        return site.run("infra.apply", site.sls_name(sls))

    site.write(
        "role.sls",
        ROLE + "{% if grains['release'] == 3 %}bad: test.fail_without_changes{% endif %}",
    )
    with site.running():
        first = site.sls_name(group(cloud, 1, min_size=2, wait_for_highstate=True))
        assert (done := site.run("state.orchestrate", first)).code == 0, done
        old = member_ids(cloud, "web")
        assert (done := apply(2)).code == 0, done
        new = member_ids(cloud, "web")
        assert set(old).isdisjoint(new) and all(site.boxes[it].path("/role").exists() for it in new)
        assert site.keys() == site.own_keys(new) and site.fired("removed") == old

        stopped = apply(3)

        assert stopped.code == 1 and "failed: bad" in stopped.data["states"][-1]["comment"]
        assert (member_ids(cloud, "web"), sizes(cloud, "web")) == (new, (2, 2, 2))
        assert site.keys() == site.own_keys(new)
        assert site.keys("minions_pre") == site.keys("minions_denied") == {}


def test_the_engine_follows_auto_scaling_and_a_reactor_follows_the_engine(cloud, site):
    def resize(size):
        scaling = cloud.aws("autoscaling")
        scaling.set_desired_capacity(AutoScalingGroupName="web", DesiredCapacity=size)

    sls = site.sls_name(group(cloud, 1, min_size=0))
    reaction = site.write("new.sls", "it: {local.state.apply: [{tgt: {{ data['id'] }} }]}")
    reactor = [{"salt_ext/infra/minion/*/ready": [str(reaction)]}]
    engines = [{"infra_minions": {"sls": [sls], "stack": "shop", "interval": 10}}]
    with site.running(engines=engines, reactor=reactor):
        assert (done := site.run("infra.apply", sls, "stack=shop")).code == 0, done
        resize(1)
        (member,) = eventually(lambda: list(site.keys()))
        eventually(site.boxes[member].path("/role").exists)
        assert site.keys() == site.own_keys(cloud.true_ids("instance"))

        resize(0)

        eventually(lambda: site.fired("removed") == [member])
        assert site.keys() == site.keys("minions_pre") == {}


def test_a_minion_does_not_answer_a_master_with_another_key(cloud, site):
    minion = {"master": LOOPBACK, "master_key": key("another master")}
    sls = {
        "web": state(
            "aws_instance.present", image=cloud.image, instance_type="t3.micro", minion=minion
        )
    }
    with site.running():
        assert site.run("infra.apply", site.sls_name(sls)).code == 0
        (web,) = eventually(lambda: list(site.keys("minions_pre")))

        done = site.run("infra.enroll", "given", "timeout=15")

        assert (done.code, [it["outcome"] for it in done.data["minions"]]) == (1, ["silent"])
        eventually(lambda: "fingerprint" in site.boxes[web].path("/log").read_text())
