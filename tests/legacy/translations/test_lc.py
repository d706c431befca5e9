"""``boto_lc``."""

import base64
import email


def test_a_launch_configuration_is_made_once_from_cloud_init(cloud, converge, unchanged):
    cloud_init = {
        "scripts": {"a": "#!/bin/sh\necho secret\n"},
        "cloud-config": {"packages": ["git"]},
    }
    devices = [{"/dev/sdf": {"size": 9, "volume_type": "gp2"}}]
    result = converge(
        "boto_lc.present",
        "a",
        image_id=cloud.image,
        cloud_init=cloud_init,
        block_device_mappings=devices,
        spot_price=0.05,
    )
    assert "secret" not in str(result)
    (held,) = cloud.aws("autoscaling").describe_launch_configurations()["LaunchConfigurations"]
    parts = email.message_from_bytes(base64.b64decode(held["UserData"])).get_payload()
    assert [it.get_content_subtype() for it in parts] == ["x-shellscript", "cloud-config"]
    assert parts[0].get_payload() == cloud_init["scripts"]["a"]
    assert (held["InstanceType"], held["SpotPrice"]) == ("m1.small", "0.05")
    assert held["InstanceMonitoring"] == {"Enabled": False}
    unchanged("boto_lc.present", "a", image_id="ami-other", key_name="gone")
    converge("boto_lc.absent", "a")
    assert cloud.leftovers() == []
