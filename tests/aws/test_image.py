"""``aws_image``."""


def test_it_is_made_once_outlives_its_instance_and_goes_with_its_snapshots(
    cloud, ec2, salt, machine, converge, unchanged
):
    salt("aws_instance.create", "web", **machine)
    cloud.faults.lag, lost = 3, cloud.drop_reply("CreateImage")
    converge("aws_image.present", "web-v1", instance="web")
    images = ec2.describe_images(Owners=["self"])["Images"]
    assert ([(it["Name"], it["State"]) for it in images], lost.fired) == (
        [("web-v1", "available")],
        1,
    )
    salt("aws_instance.delete", "web")
    unchanged("aws_image.present", "web-v1", instance="web")
    converge("aws_image.absent", "web-v1")
    assert [it for it in cloud.leftovers() if it.startswith(("image", "snapshot"))] == []
