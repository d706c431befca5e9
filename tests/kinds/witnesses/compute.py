"""Machines, what they are launched from, and their roles."""

from tests.kinds.witnesses.network import ec2
from tests.kinds.witnesses.witness import HOW, TAG, Witness, edit, listed, read, search, via

_MACHINE = {"image": "ImageId", "metadata_options": "{http_tokens: MetadataOptions.HttpTokens}"}


def _attribute(name, path="{}.Value"):
    shown = path.format(name[0].upper() + name[1:])
    return via("describe_instance_attribute", shown, Attribute=name)


def _profile_name(path):
    return lambda _, item: (search(path, item) or "").rpartition("/")[2]


def _template(client, name):
    """With the data of its latest version."""
    call, path = "describe_launch_template_versions", "LaunchTemplateVersions[0].LaunchTemplateData"
    templates = read(client, "describe_launch_templates", "LaunchTemplates") or []
    return [
        each | read(client, call, path, LaunchTemplateName=name, Versions=["$Latest"])
        for each in templates
        if each["LaunchTemplateName"] == name
    ]


def _inline_policies(client, role):
    key = {"RoleName": role["RoleName"]}
    return {
        name: read(client, "get_role_policy", "PolicyDocument", PolicyName=name, **key)
        for name in read(client, "list_role_policies", "PolicyNames", **key)
    }


_SOURCE = "(LaunchTemplate || MixedInstancesPolicy.LaunchTemplate.LaunchTemplateSpecification)"

WITNESSES = {
    "aws_instance": ec2(
        "instance",
        {
            **_MACHINE,
            "security_groups": "SecurityGroups[].GroupId",
            "instance_profile": _profile_name("IamInstanceProfile.Arn"),
            "monitoring": "contains(['enabled', 'pending'], Monitoring.State)",
            "termination_protection": _attribute("disableApiTermination"),
            "shutdown_behavior": _attribute("instanceInitiatedShutdownBehavior"),
            "user_data": _attribute("userData", "base64({}.Value)"),
            "allow_stop": HOW,
        },
        items="Reservations[].Instances[]",
        alive="State.Name != 'terminated'",
        drift=edit(
            "source_dest_check", "modify_instance_attribute", SourceDestCheck={"Value": True}
        ),
    ),
    "aws_key_pair": ec2(
        "key_pair",
        {"public_key": lambda _, pair: " ".join(pair.get("PublicKey", "").split()[:2])},
        by="key-name",
        params={"IncludePublicKey": True},
    ),
    "aws_image": ec2(
        "image", {"instance": "SourceInstanceId"}, by="name", params={"Owners": ["self"]}
    ),
    "aws_volume": ec2(
        "volume",
        {
            "type": "VolumeType",
            "instance": "Attachments[].InstanceId",
            "device_name": "Attachments[].Device",
            "detach": HOW,
        },
        alive="State != 'deleted'",
        busy=via(
            "describe_volumes_modifications",
            "VolumesModifications[?ModificationState != 'completed']",
            "{VolumeIds: [VolumeId]}",
        ),
    ),
    "aws_launch_template": Witness(
        "ec2",
        _template,
        "{LaunchTemplateId: LaunchTemplateId}",
        {
            **_MACHINE,
            "security_groups": "SecurityGroupIds || NetworkInterfaces[0].Groups",
            "assign_public_ip": "NetworkInterfaces[0].AssociatePublicIpAddress",
            "instance_profile": _profile_name("IamInstanceProfile.Arn || IamInstanceProfile.Name"),
            "user_data": "base64(UserData)",
            "monitoring": "Monitoring.Enabled",
            "tenancy": "Placement.Tenancy",
            "spot": "{max_price: InstanceMarketOptions.SpotOptions.MaxPrice}",
            "volumes": "BlockDeviceMappings[].{device_name: DeviceName, size: Ebs.VolumeSize}",
            "shutdown_behavior": "InstanceInitiatedShutdownBehavior",
            "instance_tags": "mapping(TagSpecifications[?ResourceType == 'instance'].Tags[])",
            "default_version": "DefaultVersionNumber == LatestVersionNumber && 'latest'",
            "tags": "mapping(Tags)",
        },
        edit(
            "instance_type",
            "create_launch_template_version",
            SourceVersion="1",
            LaunchTemplateData={"InstanceType": "t3.nano"},
        ),
    ),
    "aws_launch_config": Witness(
        "autoscaling",
        listed(
            "describe_launch_configurations",
            "LaunchConfigurations",
            LaunchConfigurationNames=["NAME"],
        ),
        "{LaunchConfigurationName: LaunchConfigurationName}",
        _MACHINE,
        edit("instance_type", "delete_launch_configuration"),
    ),
    "aws_asg": Witness(
        "autoscaling",
        listed("describe_auto_scaling_groups", "AutoScalingGroups", AutoScalingGroupNames=["NAME"]),
        "{AutoScalingGroupName: AutoScalingGroupName}",
        {
            "launch_template": f"{_SOURCE}.LaunchTemplateId",
            "launch_template_version": f"{_SOURCE}.Version",
            "subnets": lambda _, group: group["VPCZoneIdentifier"].split(","),
            "target_groups": "TargetGroupARNs",
            "cooldown": "DefaultCooldown",
            "suspended_processes": "SuspendedProcesses[].ProcessName",
            "mixed_instances_policy": """MixedInstancesPolicy.{
                instance_types: LaunchTemplate.Overrides[].InstanceType,
                on_demand_percentage: InstancesDistribution.OnDemandPercentageAboveBaseCapacity}""",
            "scaling_policies": via(
                "describe_policies",
                """ScalingPolicies[].{name: PolicyName,
                target_value: TargetTrackingConfiguration.TargetValue,
                metric: TargetTrackingConfiguration.PredefinedMetricSpecification
                    .PredefinedMetricType}""",
            ),
            "scheduled_actions": via(
                "describe_scheduled_actions",
                """ScheduledUpdateGroupActions[].{
                name: ScheduledActionName, recurrence: Recurrence,
                desired_capacity: DesiredCapacity}""",
            ),
            "notifications": via(
                "describe_notification_configurations",
                "NotificationConfigurations[:1].{topic: TopicARN}",
                "{AutoScalingGroupNames: [AutoScalingGroupName]}",
            ),
            "lifecycle_hooks": via(
                "describe_lifecycle_hooks",
                """LifecycleHooks[].{name: LifecycleHookName, heartbeat_timeout: HeartbeatTimeout,
                transition: ends_with(LifecycleTransition, 'TERMINATING') && 'terminating'}""",
            ),
            "tags": "mapping(Tags)",
            "propagate_tags": "Tags[?Key == 'team'].PropagateAtLaunch",
            "replace_outdated": HOW,
        },
        edit("max_size", "update_auto_scaling_group", MaxSize=9),
    ),
    "aws_iam_role": Witness(
        "iam",
        listed("get_role", "[Role]", RoleName="NAME"),
        "{RoleName: RoleName}",
        {
            "policies": _inline_policies,
            "managed_policies": via("list_attached_role_policies", "AttachedPolicies[].PolicyName"),
            "trust_policy": "AssumeRolePolicyDocument",
            "instance_profile": via("list_instance_profiles_for_role", "!(!InstanceProfiles)"),
            "permissions_boundary": _profile_name("PermissionsBoundary.PermissionsBoundaryArn"),
            "tags": "mapping(Tags)",
        },
        edit("max_session_duration", "update_role", MaxSessionDuration=3600),
        "[RoleName, Arn]",
    ),
    "aws_iam_policy": Witness(
        "iam",
        listed("list_policies", "Policies[?PolicyName == 'NAME']", Scope="Local"),
        "{PolicyArn: Arn}",
        {
            "document": via(
                "get_policy_version",
                "PolicyVersion.Document",
                "{PolicyArn: Arn, VersionId: DefaultVersionId}",
            ),
            "tags": via("list_policy_tags", "mapping(Tags)"),
        },
        edit("tags", "tag_policy", Tags=[TAG]),
    ),
}
