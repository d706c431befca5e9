"""``aws_elastic_ip``."""

PRESENT, ABSENT = "aws_elastic_ip.present", "aws_elastic_ip.absent"


def test_it_is_made_once_and_moves_only_when_allowed(cloud, ec2, salt, machine, converge, refused):
    salt("aws_internet_gateway.create", "door", vpc="main")
    hosts = [salt("aws_instance.create", name, **machine)[0]["id"] for name in "ab"]
    cloud.faults.lag = 3
    lost = [cloud.drop_reply(f"{verb}Address") for verb in ("Allocate", "Associate", "Release")]
    converge(PRESENT, "mail", instance="a")
    assert "`detach: True`" in refused(PRESENT, "mail", instance="b")
    converge(PRESENT, "mail", instance="b", detach=True)
    assert [each["InstanceId"] for each in ec2.describe_addresses()["Addresses"]] == [hosts[1]]
    assert "`detach: True`" in refused(ABSENT, "mail")
    converge(ABSENT, "mail", detach=True)
    assert ec2.describe_addresses()["Addresses"] == []
    assert all(script.fired for script in lost)


def test_a_nat_gateway_that_holds_it_is_named(salt, apply, subnet):
    salt("aws_internet_gateway.create", "door", vpc="main")
    apply(PRESENT, "out")
    apply("aws_nat_gateway.present", "way-out", subnet="web-a", allocation_id="out")
    result = apply(ABSENT, "out", detach=True)
    assert result["result"] is False and "NAT gateway way-out" in result["comment"]
