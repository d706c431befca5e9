"""Certificates as ACM describes them."""

import pytest

from salt_ext.core import dependents, planner, registry
from salt_ext.core.errors import CloudError


def plan(kind_name, item, more=(), **given):
    kind = registry.kind(kind_name)
    found = kind.convert(item) | {"tags": {}, **dict(more)}
    return planner.steps_for(kind, None, kind.arguments.check({"name": "web", **given}), found)


def test_a_certificate_as_acm_describes_it():
    item = {
        "CertificateArn": "arn:1",
        "DomainName": "b.test",
        "SubjectAlternativeNames": ["b.test", "a.test"],
        "KeyAlgorithm": "RSA-2048",
        "DomainValidationOptions": [{"DomainName": "b.test"}],
    }
    given = {"more": {"name": "web"}, "domains": ["a.test", "b.test"], "key_algorithm": "rsa_2048"}
    assert plan("aws_certificate", item | {"Status": "ISSUED"}, **given) == []
    assert plan("aws_certificate", item | {"Status": "A_NEW_STATE"}, **given) == []
    curve = item | {"Status": "ISSUED", "KeyAlgorithm": "EC-prime256v1"}
    assert plan("aws_certificate", curve, **given | {"key_algorithm": "ec_prime256v1"}) == []
    with pytest.raises(CloudError, match=r"VALIDATION_TIMED_OUT.*replace: True"):
        plan("aws_certificate", item | {"Status": "VALIDATION_TIMED_OUT"}, **given)


def test_who_holds_a_certificate(monkeypatch):
    monkeypatch.setattr(dependents, "naming", lambda *_, **__: [])
    users = {
        "arn:aws:cloudfront::111111111111:distribution/E1": False,
        "arn:aws:elasticloadbalancing:us-east-1:222222222222:loadbalancer/app/api/1": False,
        "arn:aws:elasticloadbalancing:us-east-1:111111111111:loadbalancer/app/gone/1": True,
    }
    found = {"id": "arn:aws:acm:us-east-1:111111111111:certificate/1"}
    found["in_use_by"] = [*users, "web.us-east-1.elb.amazonaws.com"]
    holders = registry.kind("aws_certificate").holders(None, found)
    assert {each["id"]: each["leaving"] for each in holders} == users
