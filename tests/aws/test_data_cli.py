"""The second month of a service's data, through the real salt-call."""

import pytest

from tests.aws.data_services import database, sent

pytestmark = [pytest.mark.cli, pytest.mark.slow]

SLS = """
shop-key: {aws_kms_key.present: [policy: {}]}
alerts: {aws_sns_topic.present: [encrypted: {{ pillar.later }}]}
errors:
  aws_alarm.present:
    - namespace: Shop
    - metric: Errors
    - statistic: Sum
    - comparison: '>'
    - threshold: 0
    - period: 60
    - alarm_actions: ['arn:aws:sns:us-east-1:123456789012:alerts']
zones: {aws_parameter.present: [type: StringList, value: [a, b]]}
shop:
  aws_rds_instance.present:
    - engine: PostgreSQL
    - instance_class: db.t4g.micro
    - storage: 20
    - username: shop
    - password_pillar: password
    - kms_key: arn:aws:kms:us-east-1:123456789012:alias/shop-key
copy:
  aws_rds_instance.present:
    - replica_of: arn:aws:rds:us-east-1:123456789012:db:shop
    - backup_retention_days: {{ 0 if pillar.later else 7 }}
"""


def test_a_password_changes_and_what_would_do_harm_fails(cloud, salt_call):
    salt_call.highstate(SLS, {"later": False, "password": "first-password"}).ok()

    later = salt_call.highstate(SLS, {"later": True, "password": "second-password"})

    assert list(later.changes) == ["alerts", "shop"]
    assert list(later.failures) == ["errors", "copy"]
    assert "Nothing would arrive" in later.failures["errors"]
    assert "would lose its automated backups" in later.failures["copy"]
    assert sent(cloud, "ModifyDBInstance")[-1]["MasterUserPassword"] == "second-password"
    assert database(cloud, "copy")["BackupRetentionPeriod"] == 7
    assert cloud.aws("ssm").get_parameter(Name="zones")["Parameter"]["Value"] == "a,b"
