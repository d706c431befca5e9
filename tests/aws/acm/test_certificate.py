"""``aws_certificate``."""

import pytest

from benchmarks import accounts
from salt_ext.aws import tag_index, tagging
from tests.support.minion import state

pytestmark = pytest.mark.sweep

PRESENT, ABSENT = "aws_certificate.present", "aws_certificate.absent"
SHOP = {"domains": ["shop.test", "*.shop.test"], "validation_zone": "shop.test"}
BALANCER = {
    "subnets": ["a", "b"],
    "scheme": "internal",
    "listeners": [{"port": 443, "certificate": "www", "target_group": "blue"}],
}


def held(cloud):
    api = cloud.aws("acm")
    arns = cloud.true_ids("certificate")
    return [api.describe_certificate(CertificateArn=it)["Certificate"] for it in arns]


@pytest.mark.slow
def test_it_is_requested_once_and_issued_through_one_record(cloud, front):
    cloud.faults.lag = 2
    lost = [cloud.drop_reply(each) for each in ("RequestCertificate", "ChangeResourceRecordSets")]
    hidden = cloud.hide_new("certificate", reads=3)

    front.converge(PRESENT, "www", **SHOP)

    assert all(each.fired for each in (*lost, hidden))
    assert [each["Status"] for each in held(cloud)] == ["ISSUED"]
    (record,) = front.records("CNAME")
    front.unchanged(PRESENT, "www", domains=["*.Shop.test.", "shop.test"])

    front.put_record(record["Name"], "CNAME", *front.values("CNAME"), action="DELETE")
    front.converge(PRESENT, "www", **SHOP)
    assert front.records("CNAME") == [record]
    front.converge(ABSENT, "www")
    assert (held(cloud), front.records("CNAME")) == ([], [record])


def test_a_run_killed_after_the_request_is_finished_from_another_machine(cloud, front, minion):
    assert minion.killed(cloud, "RequestCertificate", lambda: minion.apply(PRESENT, "www", **SHOP))
    minion.forget()
    front.converge(PRESENT, "www", **SHOP)
    assert [each["Status"] for each in held(cloud)] == ["ISSUED"]


def test_the_record_stays_for_an_undeclared_certificate_of_another_region(cloud, front):
    front.converge(PRESENT, "www", **SHOP)
    front.converge(PRESENT, "far", region="eu-west-1", domains="shop.test")
    (record,) = front.records("CNAME")

    assert record["Name"].rstrip(".") in front.converge(ABSENT, "www")["comment"]

    assert front.records("CNAME") == [record]
    front.converge("aws_dns_record.absent", record["Name"], zone="shop.test", type="CNAME")
    assert front.records() == []


def test_a_name_is_found_among_many_in_few_calls_whatever_the_index_says(cloud, front, monkeypatch):
    for number in range(12):
        tags = [{"Key": "Name", "Value": f"n{number}"}]
        cloud.aws("acm").request_certificate(DomainName=f"n{number}.shop.test", Tags=tags)

    front.unchanged(PRESENT, "n7", domains="n7.shop.test")
    assert cloud.count_calls("ListTagsForCertificate") == 1

    denied = cloud.refuse("GetResources", "AccessDeniedException")
    front.unchanged(PRESENT, "n7", domains="n7.shop.test")
    assert denied.fired

    stale = dict.fromkeys(cloud.true_ids("certificate"), tagging.fields({"Name": "before"}))
    monkeypatch.setattr(tag_index, "of_many", lambda *_: stale)
    front.unchanged(PRESENT, "n7", domains="n7.shop.test")


@pytest.mark.parametrize("is_indexed", [False, True])
def test_a_certificate_of_ours_is_deleted_though_the_index_trails(
    cloud, clock, minion, apply, monkeypatch, is_indexed
):
    accounts.strangers(cloud, 12)
    made = apply(PRESENT, "www", domains="shop.test")["resource"]
    minion.forget()
    # The index has yet to hear of the certificate, or of its new name.
    before = tagging.fields({"Name": "before", **tagging.reserved(made["marks"])})
    monkeypatch.setattr(tag_index, "of_many", lambda *_: {made["id"]: before} if is_indexed else {})
    clock.sleep(7200 if is_indexed else 60)

    apply(ABSENT, "www")

    assert made["id"] not in cloud.true_ids("certificate")


def test_a_record_that_somebody_else_wrote_is_neither_changed_nor_deleted(cloud, front, apply):
    pending = front.converge(PRESENT, "www", domains="shop.test")
    (record,) = pending["resource"]["validation_records"]
    assert f"{record['name']} CNAME {record['value']}" in pending["comment"]
    assert held(cloud)[0]["Status"] == "PENDING_VALIDATION"

    front.put_record(record["name"], "CNAME", "elsewhere.test")
    assert "Correct or delete" in apply(PRESENT, "www", validation_zone="shop.test")["comment"]
    assert front.values("CNAME") == ["elsewhere.test"]

    front.put_record(record["name"], "CNAME", record["value"])
    front.converge(PRESENT, "other", **SHOP)
    for name in ("www", "other"):
        front.converge(ABSENT, name)
    assert front.values("CNAME") == [record["value"]]


@pytest.mark.slow
def test_a_replace_moves_the_runs_balancer_and_is_refused_under_another(
    cloud, front, highstate, minion
):
    def both(**more):
        return {
            "www": state(PRESENT, **SHOP | more),
            "front": state("aws_load_balancer.present", **BALANCER),
        }

    highstate(both()).ok()
    (old,) = cloud.true_ids("certificate")
    new = {"domains": ["www.shop.test"], "replace": True}
    assert "load balancer front" in front.refused(PRESENT, "www", **SHOP | new)
    assert "load balancer front" in minion.apply(ABSENT, "www", test=True)["comment"]
    assert "load balancer front" in minion.apply(ABSENT, "www")["comment"]
    assert len(front.records("CNAME")) == 1

    cloud.faults.lag = 2
    assert highstate(both(**new), test=True).ok()["www"]["action"] == "replace"
    assert minion.killed(cloud, "RequestCertificate", lambda: highstate(both(**new)))
    assert front.listeners()[443]["Certificates"][0]["CertificateArn"] == old
    highstate(both(**new)).ok()
    highstate(both(**new)).unchanged()

    (only,) = held(cloud)
    assert only["DomainName"] == "www.shop.test"
    assert front.listeners()[443]["Certificates"][0]["CertificateArn"] == only["CertificateArn"]
    domains = {it["Name"].partition(".")[2] for it in front.records("CNAME")}
    assert domains == {"shop.test.", "www.shop.test."}


def test_validation_records_go_with_their_zone(cloud, front, minion):
    front.converge(PRESENT, "www", **SHOP)
    assert "certificate www" in minion.apply("aws_dns_zone.absent", "shop.test")["comment"]
    assert len(front.records("CNAME")) == 1

    assert minion.killed(cloud, "DeleteCertificate", lambda: minion.apply(ABSENT, "www"))
    result = front.converge("aws_dns_zone.absent", "shop.test")
    assert front.route53.list_hosted_zones()["HostedZones"] == []
    assert [each["kind"] for each in result["removed"]] == ["aws_dns_zone", "aws_dns_record"]


def test_a_validation_record_that_was_remade_by_hand_keeps_its_zone(front):
    front.converge(PRESENT, "www", **SHOP)
    front.converge(ABSENT, "www")
    (record,) = front.records("CNAME")
    front.put_record(record["Name"], "CNAME", "somebody.else.test")

    assert "DNS record" in front.minion.apply("aws_dns_zone.absent", "shop.test")["comment"]
    assert front.values("CNAME") == ["somebody.else.test"]


def test_a_classic_balancer_names_it_and_holds_it(cloud, front, apply):
    front.converge(PRESENT, "www", **SHOP)
    https = {"port": 443, "protocol": "https", "certificate": "www"}
    front.converge("aws_elb.present", "old", listeners=[https], subnets="a", scheme="internal")

    (balancer,) = cloud.aws("elb").describe_load_balancers()["LoadBalancerDescriptions"]
    arn = balancer["ListenerDescriptions"][0]["Listener"]["SSLCertificateId"]
    assert "load balancer old" in apply(ABSENT, "www", test=True)["comment"]
    assert cloud.true_ids("certificate") == [arn]


def test_bad_input_requests_nothing(front):
    front.converge("aws_dns_zone.present", "inner.test", vpcs="main")
    for given, words in [
        ({}, "give `domains`"),
        ({"domains": "https://shop.test"}, "a domain name"),
        (SHOP | {"domains": "notshop.test"}, "is not in shop.test"),
        (SHOP | {"validation_zone": "typo.test"}, "No hosted zone"),
        ({"domains": "inner.test", "validation_zone": "inner.test"}, "public DNS"),
    ]:
        assert words in front.refused(PRESENT, "www", **given)


@pytest.mark.parametrize(("domain", "seconds"), [("new.test", 120), ("new.shop.test", 2700)])
def test_a_new_zone_that_nobody_can_have_delegated_to_fails_soon_with_its_servers(
    cloud, clock, front, highstate, monkeypatch, domain, seconds
):
    monkeypatch.setattr("salt_ext.sandbox.aws.stock.certificates._validated", lambda _: False)
    start = clock.time()

    results = highstate(
        {
            domain: state("aws_dns_zone.present"),
            "www": state(PRESENT, domains=domain, validation_zone=domain),
        }
    )

    zone = front.route53.get_hosted_zone(Id=results[domain]["resource"]["id"])
    assert ", ".join(zone["DelegationSet"]["NameServers"]) in results.failures["www"]
    assert seconds <= clock.time() - start < seconds + 30
