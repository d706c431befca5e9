"""``aws_dns_record``."""

import pytest

PRESENT, ABSENT = "aws_dns_record.present", "aws_dns_record.absent"
ZONE = {"zone": "example.test"}


@pytest.fixture
def held(cloud):
    api = cloud.aws("route53")
    zone = api.create_hosted_zone(Name="example.test", CallerReference="1")["HostedZone"]["Id"]

    def read(record_type):
        listed = api.list_resource_record_sets(HostedZoneId=zone)["ResourceRecordSets"]
        return [
            (each["TTL"], [value["Value"] for value in each["ResourceRecords"]])
            for each in listed
            if each["Type"] == record_type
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
