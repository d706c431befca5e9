"""An ECS service with its cluster and its task definition."""

import pytest

from tests.aws.control.helpers import CLUSTER, DEFINITION, SERVICE, ledger, the
from tests.support.cli import SaltRun

pytestmark = pytest.mark.sweep

KEPT = """
kept:
  aws_resource.present:
    - type: AWS::Events::Rule
"""
SHOP = """
service:
  aws_resource.present:
    - type: AWS::ECS::Service
    - properties:
        ServiceName: web
        Cluster: {{ salt['aws_resource.ref']('web', 'ClusterName') }}
        TaskDefinition: {{ salt['aws_resource.ref']('task', 'TaskDefinitionArn') }}

task:
  aws_resource.present:
    - type: AWS::ECS::TaskDefinition
    - replace: True
    - properties:
        Family: web
        ContainerDefinitions:
          - {Name: proxy, Image: 'proxy:1'}
          - {Name: web, Image: 'shop:1', Memory: 512}

web:
  aws_resource.present:
    - type: AWS::ECS::Cluster
"""


def requests(cloud, since):
    calls = (it for it in cloud.calls[since:] if it.write and it.service == "cloudcontrol")
    return [(it.name.removesuffix("Resource"), it.params["TypeName"]) for it in calls]


def life(cloud, infra, end):
    infra.ok("apply", KEPT + SHOP, stack="shop")
    infra.ok("drift", KEPT + SHOP, stack="shop")

    newer, start = KEPT + SHOP.replace("shop:1", "shop:2"), len(cloud.calls)
    planned = {it["id"]: it for it in infra("plan", newer, stack="shop")["states"]}
    assert planned["task"]["changes"]["ContainerDefinitions[1].Image"] == {
        "old": "shop:1",
        "new": "shop:2",
    }
    assert "proxy" not in str(planned["task"]["changes"])
    assert list(planned["service"]["changes"]) == ["TaskDefinition"]
    infra.ok("apply", newer, stack="shop")
    assert requests(cloud, start) == [
        ("Create", DEFINITION),
        ("Delete", DEFINITION),
        ("Update", SERVICE),
    ]
    definition = the(cloud, DEFINITION)
    assert "shop:2" in str(definition)
    assert the(cloud, SERVICE)["TaskDefinition"] == definition["TaskDefinitionArn"]

    start = len(cloud.calls)
    if end == "prune":
        infra.ok("apply", KEPT, stack="shop", prune=True, confirm=True)
    else:
        infra.ok("destroy", newer, stack="shop", confirm=True)
    deleted = [type for _, type in requests(cloud, start) if "ECS" in type]
    assert (deleted[0], set(deleted[1:])) == (SERVICE, {CLUSTER, DEFINITION})
    assert len(ledger(cloud)) == (2 if end == "prune" else 0)


@pytest.mark.parametrize("end", ["destroy", "prune"])
def test_it_goes_up_takes_a_new_image_and_goes_down_in_order(cloud, infra, end):
    life(cloud, infra, end)


@pytest.mark.slow
@pytest.mark.cli
def test_the_same_through_salt_run(cloud, salt_call):
    life(cloud, SaltRun(salt_call), "prune")


def test_a_prune_keeps_the_cluster_of_a_service_that_stays(cloud, infra):
    service = "web2:\n  aws_resource.present:\n    - type: AWS::ECS::Service\n"
    service += "    - properties: {Cluster: prod}\n"
    cluster = "prod:\n  aws_resource.present:\n    - type: AWS::ECS::Cluster\n"
    infra.ok("apply", cluster + service + KEPT, stack="shop")

    infra.ok("apply", service + KEPT, stack="shop", prune=True)
    assert cloud.count_calls("DeleteResource") == 0
