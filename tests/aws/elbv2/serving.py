"""Which targets a balancer's requests can really reach, read with plain boto calls."""

import sys


class Served:
    """``client`` is one of ELBv2, in a cloud that has a single balancer."""

    def __init__(self, client):
        self.client = client

    def groups(self):
        listed = self.client.describe_target_groups()["TargetGroups"]
        return {each["TargetGroupName"]: each for each in listed}

    def targets(self, arn, state=None):
        listed = self.client.describe_target_health(TargetGroupArn=arn)["TargetHealthDescriptions"]
        return sorted(
            (each["Target"]["Id"], each["Target"].get("Port"))
            for each in listed
            if state in (None, each["TargetHealth"]["State"])
        )

    def forwards(self):
        """For each forward action of a listener or a rule, the weights by ARN."""
        (balancer,) = self.client.describe_load_balancers()["LoadBalancers"]
        listeners = self.client.describe_listeners(LoadBalancerArn=balancer["LoadBalancerArn"])
        return [
            {
                it["TargetGroupArn"]: it.get("Weight", 1)
                for it in action.get("ForwardConfig", {}).get("TargetGroups") or [action]
            }
            for listener in listeners["Listeners"]
            for rule in self.client.describe_rules(ListenerArn=listener["ListenerArn"])["Rules"]
            for action in rule["Actions"]
            if action["Type"] == "forward"
        ]

    def fewest(self):
        """The fewest healthy targets in any group that gets requests."""
        arns = {arn for each in self.forwards() for arn, weight in each.items() if weight}
        return min(len(self.targets(arn, "healthy")) for arn in arns)

    def sample(self, cloud):
        """A list that gains :meth:`fewest` after every write of the sandbox."""
        samples = []
        cloud.after("*", lambda it: it.write and samples.append(self.fewest()), times=sys.maxsize)
        return samples
