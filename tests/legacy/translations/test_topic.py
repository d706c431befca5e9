"""``boto_sns``, and ``boto_kms`` beside it."""

from tests.legacy.support import PUBLIC


def test_a_topic_keeps_other_subscriptions_and_a_key_its_rotation(cloud, apply, unchanged):
    sns = cloud.aws("sns")
    topic = sns.create_topic(Name="a", Attributes={"KmsMasterKeyId": "alias/aws/sns"})["TopicArn"]
    sns.subscribe(TopicArn=topic, Protocol="sms", Endpoint="+15555550100")
    apply("boto_sns.present", "a", subscriptions=[{"protocol": "sms", "endpoint": "+15555550101"}])
    assert len(sns.list_subscriptions()["Subscriptions"]) == 2
    assert sns.get_topic_attributes(TopicArn=topic)["Attributes"]["KmsMasterKeyId"]
    apply("boto_kms.key_present", "k", policy=PUBLIC, key_rotation=True)
    kept = unchanged("boto_kms.key_present", "k", policy=PUBLIC, grants=[{"a": "b"}])
    assert "`grants`" in kept["warnings"][0]
