"""Parameter Store may show a resource's pointer before its entry."""

RULE = {"type": "AWS::Events::Rule", "properties": {"ScheduleExpression": "rate(1 day)"}}


def test_an_entry_that_shows_late_is_not_erased(cloud, apply):
    assert apply("aws_resource.present", "nightly", stack="blue", **RULE)["result"]
    ledger = cloud.true_ids("parameter")
    late = cloud.refuse("GetParameter", "ParameterNotFound", times=2)

    result = apply("aws_resource.present", "nightly", stack="blue", **RULE)

    assert late.fired and (result["result"], result["changes"]) == (True, {}), result["comment"]
    assert cloud.true_ids("parameter") == ledger
