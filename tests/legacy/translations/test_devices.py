"""The disks of the old states."""


def test_a_disks_unknown_key_is_a_warning_unless_it_asks_for_encryption(
    ec2, converge, refused, machine
):
    for key in ("Encrypted", "encrpyted", "kms_key_id"):
        disks = {"/dev/sdf": {"size": 9, key: "x"}}
        assert key in refused("boto_ec2.instance_present", "a", **machine, block_device_map=disks)
    disks = {"/dev/sdf": {"size": 9, "volume_size": 20}}
    result = converge("boto_ec2.instance_present", "a", **machine, block_device_map=disks)
    assert "'volume_size'" in result["warnings"][0]
    assert 9 in [each["Size"] for each in ec2.describe_volumes()["Volumes"]]
