"""``aws_dns_zone``."""

PRESENT = "aws_dns_record.present"
WWW, A = "www.shop.test", {"zone": "shop.test", "type": "A"}


def zones(front):
    pages = front.route53.get_paginator("list_hosted_zones").paginate()
    return [each["Name"] for each in pages.search("HostedZones")]


def test_a_zone_is_made_once_and_keeps_its_records(cloud, front, minion):
    cloud.faults.lag = 2
    lost, hidden = cloud.drop_reply("CreateHostedZone"), cloud.hide_new("zone", reads=3)
    made = front.converge("aws_dns_zone.present", "New.test.", comment="Ours")["resource"]
    assert lost.fired and hidden.fired and sorted(zones(front)) == ["new.test.", "shop.test."]

    front.route53.update_hosted_zone_comment(Id=made["id"], Comment="Edited")
    front.converge("aws_dns_zone.present", "new.test", comment="Ours")
    assert front.route53.get_hosted_zone(Id=made["id"])["HostedZone"]["Config"]["Comment"] == "Ours"

    front.put_record(WWW, "A", "192.0.2.1")
    for test in (True, False):
        assert WWW in minion.apply("aws_dns_zone.absent", "shop.test", test=test)["comment"]
    assert front.values("A") == ["192.0.2.1"]


def test_a_stack_knows_the_zone_that_a_killed_run_left_untagged(cloud, front, minion):
    def run():
        return minion.apply("aws_dns_zone.present", "new.test", stack="blue")

    assert minion.killed(cloud, "CreateHostedZone", run)
    minion.forget()
    assert run()["result"] is True
    front.converge("aws_dns_zone.absent", "new.test", stack="blue")
    assert zones(front) == ["shop.test."]


def test_a_zone_with_a_copy_of_our_tags_is_not_ours(front):
    made = front.converge("aws_dns_zone.present", "new.test", stack="blue")["resource"]
    about = {"ResourceType": "hostedzone"}
    tags = front.route53.list_tags_for_resource(ResourceId=made["id"], **about)["ResourceTagSet"]
    front.route53.change_tags_for_resource(ResourceId=front.zone, AddTags=tags["Tags"], **about)

    front.unchanged("aws_dns_zone.absent", "shop.test", stack="blue")


def test_private_namesakes_are_told_apart_by_their_vpcs(front):
    other = front.add_vpc("other")
    for vpc in ("main", "other"):
        front.converge("aws_dns_zone.present", "shop.test", vpcs=vpc)
    assert "`vpcs`" in front.refused("aws_dns_zone.absent", "shop.test", vpcs=None)
    assert "More than one" in front.refused(PRESENT, WWW, values="192.0.2.1", **A)

    front.converge("aws_dns_zone.absent", "shop.test", vpcs="main")

    listed = front.route53.list_hosted_zones()["HostedZones"]
    held = [front.route53.get_hosted_zone(Id=each["Id"]).get("VPCs", []) for each in listed]
    assert sorted([it["VPCId"] for it in each] for each in held) == [[], [other]]


def test_more_than_200_zones(cloud, front, salt):
    for index in range(205):
        front.add_zone(f"{index}.test")
    assert len(salt("aws_dns_zone.list")) == 206
    front.converge(PRESENT, WWW, values="192.0.2.1", **A)
    assert front.values("A") == ["192.0.2.1"]
    assert cloud.count_calls("ListHostedZones") == 3
