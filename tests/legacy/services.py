"""The old files for the services beyond EC2, and what the cloud must hold after them."""

import json
from pathlib import Path

PASSWORD = "hunter2-hunter2"
PILLAR = {"db_password": PASSWORD}
PRESENT, ABSENT = (
    (Path(__file__).parent / f"{name}.sls").read_text() for name in ("services", "services-absent")
)
RULE = "AWS::Events::Rule"
GETTERS = """
getters:
  test.configurable_test_state:
    - changes: False
    - comment: {{ {
        'endpoint': salt['boto_rds.get_endpoint']('shop-db'),
        'none': salt['boto_rds.get_endpoint']('other'),
        'queue': salt['boto_sqs.get_attributes']('jobs')['result']['QueueArn'],
        'no queue': salt['boto_sqs.get_attributes']('other') | list,
        'topic': salt['boto_sns.get_arn']('alerts'),
        'buckets': salt['boto_s3_bucket.list']()['Buckets'] | map(attribute='Name') | list,
        'zones': salt['boto_route53.list_all_zones_by_name']() | sort,
        'ids': salt['boto_route53.describe_hosted_zones']() | map(attribute='Id') | sort,
        'vpcs': salt['boto_route53.describe_hosted_zones'](domain_name='inside.test.')['VPCs'],
        'policy': salt['boto_s3_bucket.put_policy']('shop-assets', pillar['policy']),
      } | json | json }}
"""
ALARM = {
    "metric": "CPUUtilization",
    "namespace": "AWS/EC2",
    "statistic": "Average",
    "comparison": ">=",
    "threshold": 80,
    "period": 60,
    "evaluation_periods": 1,
    "alarm_actions": ["scaling_policy:self:up"],
}
POLICY = {
    "Version": "2012-10-17",
    "Statement": [{"Effect": "Deny", "Principal": "*", "Action": "s3:*", "Resource": "*"}],
}


def has(found, **wanted):
    assert {key: found.get(key) for key in wanted} == wanted


def is_declared(record):
    """False for a zone's own records, and for those that hold salt-ext's marks."""
    return record["Type"] not in ("NS", "SOA") and not record["Name"].startswith("_salt-ext-")


def record_sets(cloud, domain):
    dns = cloud.aws("route53")
    (zone,) = [it for it in dns.list_hosted_zones()["HostedZones"] if it["Name"] == domain]
    listed = dns.list_resource_record_sets(HostedZoneId=zone["Id"])["ResourceRecordSets"]
    return [each for each in listed if is_declared(each)]


def values(*texts):
    return [{"Value": each} for each in texts]


def check(cloud):
    (www,), (note,) = record_sets(cloud, "example.test."), record_sets(cloud, "inside.test.")
    has(www, TTL=60, ResourceRecords=values("192.0.2.1", "192.0.2.2"))
    has(note, TTL=120, ResourceRecords=values('"one, two"'))

    kms = cloud.aws("kms")
    key = kms.describe_key(KeyId="alias/shop-key")["KeyMetadata"]
    has(key, Description="For the shop", Enabled=True)
    assert kms.get_key_rotation_status(KeyId=key["KeyId"])["KeyRotationEnabled"]

    s3, bucket = cloud.aws("s3"), {"Bucket": "shop-assets"}
    assert s3.get_bucket_versioning(**bucket)["Status"] == "Enabled"
    assert "AllUsers" in str(s3.get_bucket_acl(**bucket)["Grants"])
    assert "210987654321" in s3.get_bucket_policy(**bucket)["Policy"]
    assert s3.get_bucket_cors(**bucket)["CORSRules"][0]["MaxAgeSeconds"] == 3000
    assert s3.get_bucket_lifecycle_configuration(**bucket)["Rules"][0]["ID"] == "tmp"
    assert {"Key": "OU", "Value": "shop"} in s3.get_bucket_tagging(**bucket)["TagSet"]
    blocks = s3.get_public_access_block(**bucket)["PublicAccessBlockConfiguration"]
    has(blocks, BlockPublicAcls=False, BlockPublicPolicy=True)

    rds = cloud.aws("rds")
    databases = {
        it["DBInstanceIdentifier"]: it for it in rds.describe_db_instances()["DBInstances"]
    }
    main = databases["shop-db"]
    has(main, EngineVersion="16.3", StorageEncrypted=False, BackupRetentionPeriod=7, DBName="shop")
    assert len(main["DBSubnetGroup"]["Subnets"]) == 2
    assert main["DBParameterGroups"][0]["DBParameterGroupName"] == "tuned"
    groups = [each["VpcSecurityGroupId"] for each in main["VpcSecurityGroups"]]
    assert groups == cloud.true_ids("security_group", "db")
    assert databases["shop-reports"]["ReadReplicaSourceDBInstanceIdentifier"] == "shop-db"
    parameters = rds.describe_db_parameters(DBParameterGroupName="tuned")["Parameters"]
    held = {it["ParameterName"]: it.get("ParameterValue") for it in parameters}
    has(held, log_connections="on", random_page_cost="1.5")

    sqs, sns = cloud.aws("sqs"), cloud.aws("sns")
    url = sqs.get_queue_url(QueueName="jobs")["QueueUrl"]
    queue = sqs.get_queue_attributes(QueueUrl=url, AttributeNames=["All"])["Attributes"]
    (subscription,) = sns.list_subscriptions()["Subscriptions"]
    topic = subscription["TopicArn"]
    assert (queue["VisibilityTimeout"], subscription["Endpoint"]) == ("120", queue["QueueArn"])
    assert json.loads(queue["RedrivePolicy"])["maxReceiveCount"] == 5
    assert topic in queue["Policy"]
    assert not sns.get_topic_attributes(TopicArn=topic)["Attributes"].get("KmsMasterKeyId")

    table = cloud.aws("dynamodb").describe_table(TableName="orders")["Table"]
    has(table["ProvisionedThroughput"], ReadCapacityUnits=10, WriteCapacityUnits=5)
    assert {"AttributeName": "placed", "AttributeType": "N"} in table["AttributeDefinitions"]
    has(table["GlobalSecondaryIndexes"][0], Projection={"ProjectionType": "KEYS_ONLY"})
    alarms = {
        it["AlarmName"]: it for it in cloud.aws("cloudwatch").describe_alarms()["MetricAlarms"]
    }
    has(alarms["orders reads"], Threshold=8 * 300)
    has(
        alarms["backlog"], AlarmActions=[topic], Dimensions=[{"Name": "QueueName", "Value": "jobs"}]
    )

    iam = cloud.aws("iam")
    attached = iam.list_attached_role_policies(RoleName="report-role")["AttachedPolicies"]
    assert [each["PolicyName"] for each in attached] == ["read-assets"]
    inline = iam.get_role_policy(RoleName="report-role", PolicyName="logs")["PolicyDocument"]
    assert "Version" not in inline

    function = cloud.aws("lambda").get_function(FunctionName="report")["Configuration"]
    has(function, Timeout=30, MemorySize=128, Handler="report.handler")
    has(function, Role=iam.get_role(RoleName="report-role")["Role"]["Arn"])
    has(function["VpcConfig"], SubnetIds=cloud.true_ids("subnet", "db-a"), SecurityGroupIds=groups)
    has(function["Environment"]["Variables"], DEBUG="False")
    (rule,) = cloud.true_properties(RULE).values()
    has(
        rule,
        Name="nightly",
        State="ENABLED",
        Targets=[{"Id": "report", "Arn": function["FunctionArn"]}],
    )
    policy = json.loads(cloud.aws("lambda").get_policy(FunctionName="report")["Policy"])
    (permission,) = policy["Statement"]
    has(permission, Condition={"ArnLike": {"AWS:SourceArn": rule["Arn"]}})


def check_getters(cloud, highstate):
    said = json.loads(highstate(GETTERS, {"policy": POLICY}).ok()["getters"]["comment"])
    database = cloud.aws("rds").describe_db_instances(DBInstanceIdentifier="shop-db")
    (subscription,) = cloud.aws("sns").list_subscriptions()["Subscriptions"]
    assert said == {
        "endpoint": database["DBInstances"][0]["Endpoint"]["Address"],
        "none": False,
        "queue": subscription["Endpoint"],
        "no queue": ["error"],
        "topic": subscription["TopicArn"],
        "buckets": ["shop-assets"],
        "zones": ["example.test.", "inside.test."],
        "ids": sorted(it["Id"] for it in cloud.aws("route53").list_hosted_zones()["HostedZones"]),
        "vpcs": [{"VPCId": cloud.true_ids("vpc", "main")[0], "VPCRegion": "us-east-1"}],
        "policy": {"updated": True, "name": "shop-assets"},
    }
    assert json.loads(cloud.aws("s3").get_bucket_policy(Bucket="shop-assets")["Policy"]) == POLICY


def up_at_rest_and_down(cloud, highstate):
    first = highstate(PRESENT, PILLAR).ok()
    assert first.changes.keys() == first.keys()
    assert PASSWORD not in str(first)
    check(cloud)
    writes = cloud.writes()
    highstate(PRESENT, PILLAR).unchanged()
    assert cloud.writes() == writes
    check_getters(cloud, highstate)
    highstate(ABSENT).ok()
    assert cloud.leftovers() == []
    return first
