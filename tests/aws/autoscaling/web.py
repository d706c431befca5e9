"""A small group behind a balancer, in the default VPC."""

from tests.aws.autoscaling.helpers import NEW_IMAGE


class Web:
    """The template ``web``, the balancer ``web`` and the group ``web``."""

    ZONES = ("us-east-1a", "us-east-1b")

    def __init__(self, cloud, minion):
        self.cloud, self.minion = cloud, minion
        self.group = {"launch_template": "web", "zones": list(self.ZONES)}

    def template(self, image=None, **more):
        arguments = {"image": image or self.cloud.image, "instance_type": "t3.micro", **more}
        return self._ok(self.minion.apply("aws_launch_template.present", "web", **arguments))

    def up(self, size, **more):
        self.template()
        balancer = {
            "listeners": 80,
            "zones": list(self.ZONES),
            "attributes": {"connection_draining": True},
        }
        self._ok(self.minion.apply("aws_elb.present", "web", **balancer))
        self.group |= {"min_size": size, "max_size": size, "load_balancers": ["web"], **more}
        self._ok(self.present())
        return self.cloud.serving("web")

    def outdate(self, image=NEW_IMAGE):
        self.template(self.cloud.add_image(image) if image == NEW_IMAGE else image)

    def present(self, **more):
        return self.minion.apply("aws_asg.present", "web", **(self.group | more))

    @staticmethod
    def _ok(result):
        assert result["result"] is True, result["comment"]
        return result
