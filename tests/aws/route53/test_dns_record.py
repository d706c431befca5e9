"""``aws_dns_record``."""

import pytest
from salt.exceptions import CommandExecutionError

from salt_ext.sandbox import Faults
from tests.support.minion import state

pytestmark = pytest.mark.sweep

PRESENT, ABSENT = "aws_dns_record.present", "aws_dns_record.absent"
ZONE = {"zone": "example.test"}
WWW, A = "www.shop.test", {"zone": "shop.test", "type": "A"}


def batches(cloud):
    return [it.params["ChangeBatch"]["Changes"] for it in cloud.calls if "ChangeBatch" in it.params]


@pytest.fixture
def held(cloud):
    api = cloud.aws("route53")
    zone = api.create_hosted_zone(Name="example.test", CallerReference="1")["HostedZone"]["Id"]

    def read(record_type):
        listed = api.list_resource_record_sets(HostedZoneId=zone)["ResourceRecordSets"]
        return [
            (each["TTL"], [value["Value"] for value in each["ResourceRecords"]])
            for each in listed
            if each["Type"] == record_type and not each["Name"].startswith("_salt-ext")
        ]

    return read


def test_it_converges_and_waits_for_the_change(cloud, clock, held, converge, unchanged):
    vars(cloud.faults).update(lag=20, lost_replies=0.5, page_size=1)
    start = clock.time()
    converge(PRESENT, "WWW.example.test.", type="a", values=["192.0.2.2", "192.0.2.1"], **ZONE)
    assert clock.time() - start >= 20
    converge(PRESENT, "www.example.test", type="A", ttl=0, **ZONE)
    assert held("A") == [(0, ["192.0.2.1", "192.0.2.2"])]
    unchanged(ABSENT, "www.example.test", type="AAAA", **ZONE)
    lost = cloud.drop_reply("ChangeResourceRecordSets")
    converge(ABSENT, "www.example.test", type="A", **ZONE)
    assert (cloud.leftovers(), lost.fired) == ([], 1)


def test_spellings_that_mean_the_same(held, converge, unchanged):
    converge(PRESENT, "*.example.test", type="CNAME", values="Web.example.test.", **ZONE)
    unchanged(PRESENT, "*.example.test", type="CNAME", values="web.example.test", **ZONE)
    converge(ABSENT, "*.example.test", type="CNAME", **ZONE)
    converge(PRESENT, "example.test", type="TXT", values='say "hi"', **ZONE)
    assert held("TXT") == [(300, ['"say \\"hi\\""'])]


def test_bad_input(held, refused, unchanged):
    record = {"type": "A", "values": "192.0.2.1"}
    assert "full name" in refused(PRESENT, "www", **record, **ZONE)
    assert "No hosted zone" in refused(PRESENT, "a.typo.test", zone="typo.test", **record)
    unchanged(ABSENT, "a.typo.test", zone="typo.test", **record)


def test_absent_leaves_a_record_that_holds_other_values(front):
    front.put_record(WWW, "A", "192.0.2.1", "192.0.2.2")
    for values in ("192.0.2.9", "192.0.2.1"):
        assert "left alone" in front.unchanged(ABSENT, WWW, values=values, **A)["warnings"][0]
    for empty in (None, []):
        assert "`values`" in front.refused(ABSENT, WWW, values=empty, **A)
    front.converge(ABSENT, WWW, values=["192.0.2.2", "192.0.2.1"], **A)
    assert front.records() == []


def test_an_address_becomes_a_cname_in_one_change(cloud, front):
    front.put_record(WWW, "A", "192.0.2.1")
    cname = {"zone": "shop.test", "type": "CNAME", "values": "web.shop.test"}
    assert "replace: True" in front.refused(PRESENT, WWW, **cname)
    assert "adopt: True" in front.refused(PRESENT, WWW, replace=True, **cname)
    assert "adopt: True" in front.refused(PRESENT, WWW, replace=True, stack="blue", **cname)
    lost = cloud.drop_reply("ChangeResourceRecordSets")

    result = front.converge(PRESENT, WWW, replace=True, adopt=True, **cname)

    assert lost.fired and result["changes"]["values"]["old"] == ["192.0.2.1"]
    assert [each["Type"] for each in front.records()] == ["CNAME"]
    changes = batches(cloud)[0]
    assert [each["Action"] for each in changes] == ["DELETE", "UPSERT", "UPSERT"]


def test_other_spellings_are_the_same_record_and_are_sent_back_as_held(cloud, front):
    long, aaaa = "2001:0DB8:0:0:0:0:0:0001", {"zone": "shop.test", "type": "AAAA"}
    for held, typed in [(r"\052", "*"), (r"0\05725", "0/25"), ("xn--bcher-kva", "Bücher")]:
        front.put_record(f"{held}.shop.test", "AAAA", long)
        front.unchanged(PRESENT, f"{typed}.shop.test", values="2001:db8::1", **aaaa)
        front.converge(ABSENT, f"{typed}.shop.test", values="2001:db8::1", **aaaa)
        (sent,) = batches(cloud)[-1]
        assert sent["ResourceRecordSet"]["ResourceRecords"] == [{"Value": long}]
        assert front.records() == []


def test_weighted_and_failover_members_change_and_go_one_by_one(cloud, front):
    front.converge("aws_load_balancer.present", "front", subnets=["a", "b"], scheme="internal")
    blue = {"set_identifier": "blue", "alias": {"load_balancer": "front"}, **A}
    green = {"set_identifier": "green", **A}
    front.converge(PRESENT, WWW, weight=90, **blue)
    front.converge(PRESENT, WWW, weight=10, values="192.0.2.1", **green)
    front.converge(PRESENT, WWW, weight=0, **green)

    held = {each["SetIdentifier"]: each for each in front.records()}
    assert (held["blue"]["Weight"], held["green"]["Weight"]) == (90, 0)
    assert held["blue"]["AliasTarget"]["DNSName"].rstrip(".") == front.balancer()["DNSName"]
    front.unchanged(ABSENT, WWW, **A)
    front.converge(ABSENT, WWW, **green)
    assert front.records() == [held["blue"]]

    front.converge(PRESENT, WWW, failover="primary", replace=True, **blue)
    (primary,) = front.records()
    assert (primary["Failover"], "Weight" in primary) == ("PRIMARY", False)
    assert [each["Action"] for each in batches(cloud)[-1]] == ["DELETE", "CREATE", "UPSERT"]


def test_weighted_records_have_one_ttl(front, highstate):
    def member(side, **more):
        return {"set_identifier": side, "weight": 1, "values": "192.0.2.1", **A, **more}

    front.converge(PRESENT, WWW, **member("blue", ttl=60))
    front.converge(PRESENT, WWW, **member("green"))
    assert [each["TTL"] for each in front.records()] == [60, 60]

    ttls = {"blue": 60, "green": 30}
    results = highstate({k: state(PRESENT, name=WWW, **member(k, ttl=v)) for k, v in ttls.items()})
    assert "the TTL of the weighted A records" in results["green"]["comment"]
    assert [each["TTL"] for each in front.records()] == [60, 60]


def test_locations_and_regions_are_sent_as_route_53_spells_them(front):
    near = {"set_identifier": "near", "values": "192.0.2.1", **A}
    for bad in ({"SubdivisionCode": "WA"}, {"ContinentCode": "EU", "CountryCode": "DE"}):
        assert "give `ContinentCode`, or" in front.refused(PRESENT, WWW, geolocation=bad, **near)

    front.converge(PRESENT, WWW, geolocation={"CountryCode": "us", "SubdivisionCode": "wa"}, **near)
    assert front.records()[0]["GeoLocation"] == {"CountryCode": "US", "SubdivisionCode": "WA"}

    front.converge(PRESENT, WWW, latency_region="EU-West-1", replace=True, **near)
    (record,) = front.records()
    assert (record["Region"], "GeoLocation" in record) == ("eu-west-1", False)


def test_marks_come_and_go_with_their_record(cloud, front):
    mine = {"values": "192.0.2.1", "stack": "blue", **A}
    front.converge(PRESENT, WWW, **mine)
    assert cloud.count_calls("ChangeResourceRecordSets") == 1
    assert '"stack=blue"' in front.values("TXT")
    assert "stack blue" in front.refused(PRESENT, WWW, **mine | {"stack": "green"})

    front.put_record(WWW, "A", "192.0.2.1", action="DELETE")
    front.converge(PRESENT, WWW, values="192.0.2.2", **A)
    assert '"stack=blue"' not in front.values("TXT")
    assert "adopt: True" in front.refused(PRESENT, WWW, **mine)
    front.converge(PRESENT, WWW, adopt=True, **mine)
    front.converge(ABSENT, WWW, **mine)
    assert front.records("A", "TXT") == []


def test_two_states_do_not_take_turns_at_a_name(front, highstate):
    first = state(PRESENT, name=WWW, values="192.0.2.1", **A)
    for rival in ({"values": "192.0.2.2"}, {"type": "CNAME", "values": "a.test", "replace": True}):
        results = highstate({"first": first, "second": state(PRESENT, name=WWW, **A | rival)})
        assert "first" in results.failures["second"]
        assert [each["ResourceRecords"] for each in front.records()] == [[{"Value": "192.0.2.1"}]]


def test_a_change_that_takes_a_minute_costs_few_polls(cloud, clock, held, apply):
    cloud.faults.lag, start = 60, clock.time()
    assert apply(PRESENT, "a.example.test", type="A", values="192.0.2.1", **ZONE)["result"]
    assert 60 <= clock.time() - start <= 75
    assert cloud.count_calls("GetChange") <= 12


@pytest.mark.parametrize(("request_rate", "refused"), [(1, False), (0, True)])
def test_calls_from_all_regions_keep_inside_the_accounts_rate(cloud, salt, request_rate, refused):
    cloud.reset(Faults(rate_limits=True))
    profile = {"request_rate": request_rate}

    for region in ("us-east-1", "eu-west-1") * 18:
        salt("aws_dns_zone.list", region=region, profile=profile)
        salt("aws_dns_zone.get", "example.test", region=region, profile=profile)

    assert bool(cloud.throttled) is refused


def declared(*names, values="192.0.2.1"):
    return {f"{each}.shop.test": state(PRESENT, values=values, **A) for each in names}


def remake_by_hand(front, name=WWW):
    front.put_record(name, "A", "192.0.2.1", action="DELETE")
    front.put_record(name, "A", "192.0.2.9")


def test_a_prune_leaves_a_record_that_was_remade_by_hand(front, infra):
    infra.ok("apply", declared("remade", "old", "a", "b", "c"), stack="blue")
    remake_by_hand(front, "remade.shop.test")

    infra.ok("apply", declared("a", "b", "c"), stack="blue", prune=True)

    assert [it["Name"].partition(".")[0] for it in front.records()] == ["a", "b", "c", "remade"]


@pytest.mark.parametrize("options", [{}, {"stack": "blue"}], ids=["alone", "stack"])
def test_a_destroy_removes_only_the_records_that_are_as_salt_ext_wrote_them(front, infra, options):
    front.put_record("found.shop.test", "A", "192.0.2.1")
    states = declared("www", "made", "found")
    infra.ok("apply", states, **options)
    remake_by_hand(front)

    infra("destroy", states, confirm=True, **options)

    assert sorted(each["Name"] for each in front.records()) == ["found.shop.test.", f"{WWW}."]


@pytest.mark.parametrize("options", [{}, {"stack": "blue"}], ids=["alone", "stack"])
@pytest.mark.parametrize("in_the_file", ["192.0.2.1", "192.0.2.9", "192.0.2.5"])
def test_a_declared_record_stays_ours_through_a_hand_edit(front, infra, options, in_the_file):
    infra.ok("apply", declared("www"), **options)
    front.put_record(WWW, "A", "192.0.2.9")
    states = declared("www", values=in_the_file)

    drifts = infra("drift", states, **options)["retcode"] != 0
    infra.ok("apply", states, **options)

    assert (drifts, front.values("A")) == (in_the_file != "192.0.2.9", [in_the_file])
    infra.ok("destroy", states, confirm=True, **options)
    assert front.records("A", "TXT") == []


def test_marks_that_were_copied_to_another_name_own_nothing(front):
    front.converge(PRESENT, WWW, values="192.0.2.1", stack="blue", **A)
    front.put_record("_salt-ext-a.api.shop.test", "TXT", *front.values("TXT"))
    front.put_record("api.shop.test", "A", "192.0.2.1")

    front.unchanged(ABSENT, "api.shop.test", stack="blue", **A)
    other = {"values": "192.0.2.2", "stack": "blue", **A}
    assert "adopt: True" in front.refused(PRESENT, "api.shop.test", **other)


def test_absent_names_a_record_outright_though_it_was_edited(front):
    front.converge(PRESENT, WWW, values="192.0.2.1", **A)
    front.put_record(WWW, "A", "192.0.2.9")
    front.converge(ABSENT, WWW, **A)
    assert front.records("A", "TXT") == []


def test_the_functions_keep_a_protected_record(front, salt):
    made = front.converge(PRESENT, WWW, values="192.0.2.1", protect=True, **A)["resource"]
    with pytest.raises(CommandExecutionError, match="is protected"):
        salt("aws_dns_record.delete", WWW, **A)
    with pytest.raises(CommandExecutionError, match="is protected"):
        salt("aws_dns_record.create", WWW, "shop.test", "CNAME", "a.test", replaces=made["id"])
    assert front.values("A") == ["192.0.2.1"]


def test_a_name_with_no_room_for_marks_is_made_without_them(front):
    name = ".".join(["a" * 59] * 4) + ".shop.test"
    front.converge(PRESENT, name, values="192.0.2.1", **A)
    assert (front.values("A"), front.records("TXT")) == (["192.0.2.1"], [])


def test_marks_without_a_record_are_believed_and_gain_one(front, apply, salt):
    front.put_record(WWW, "A", "192.0.2.1")
    front.put_record(f"_salt-ext-a.{WWW}", "TXT", '"sls=given"', '"stack=blue"', '"token=1"')
    assert len(salt("aws_dns_record.owned", "blue")) == 1

    assert apply(PRESENT, WWW, values="192.0.2.1", stack="blue", **A)["changes"] == {}
    remake_by_hand(front)

    assert salt("aws_dns_record.owned", "blue") == []
