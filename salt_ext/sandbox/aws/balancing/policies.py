"""A classic load balancer's policies and certificates."""

from salt_ext.sandbox.aws.balancing.classic import Balancer, find, misconfigured
from salt_ext.sandbox.aws.context import Context, action, only
from salt_ext.sandbox.aws.wire import AwsError, Json

_TYPES = (
    "AppCookieStickinessPolicyType",
    "BackendServerAuthenticationPolicyType",
    "LBCookieStickinessPolicyType",
    "ProxyProtocolPolicyType",
    "PublicKeyPolicyType",
    "SSLNegotiationPolicyType",
)


def _known(balancer: Balancer, names: list[str]) -> list[str]:
    for name in names:
        if name not in balancer.policies:
            message = f"There is no policy with name {name} for load balancer {balancer.name}"
            raise AwsError("PolicyNotFound", message)
    return names


def _listener(context: Context, balancer: Balancer) -> Json:
    if (port := context.need("LoadBalancerPort")) not in balancer.listeners:
        raise AwsError("ListenerNotFound", f"There is no listener on port {port}")
    return balancer.listeners[port]


@action(
    "elb",
    "CreateLoadBalancerPolicy",
    "CreateAppCookieStickinessPolicy",
    "CreateLBCookieStickinessPolicy",
)
def _create(context: Context) -> None:
    balancer, name, params = find(context), context.need("PolicyName"), context.params
    kind = params.get("PolicyTypeName", f"{context.call.name.removeprefix('Create')}Type")
    if kind not in _TYPES:
        raise AwsError("PolicyTypeNotFound", f"There is no policy type with name {kind}")
    if name in balancer.policies:
        raise AwsError("DuplicatePolicyName", f"Policy with name {name} already exists")
    cookie = only(params, "CookieName", "CookieExpirationPeriod")
    attributes = [{"AttributeName": k, "AttributeValue": str(v)} for k, v in cookie.items()]
    attributes += params.get("PolicyAttributes", [])
    balancer.policies[name] = {"PolicyTypeName": kind, "Attributes": attributes}


@action("elb", "DeleteLoadBalancerPolicy")
def _delete(context: Context) -> None:
    balancer, name = find(context), context.need("PolicyName")
    uses = [listener["PolicyNames"] for listener in balancer.listeners.values()]
    if any(name in names for names in (*uses, *balancer.backend_policies.values())):
        raise misconfigured(f"Policy {name} is in use and cannot be deleted.")
    balancer.policies.pop(name, None)


@action("elb", "DescribeLoadBalancerPolicies")
def _describe(context: Context) -> Json:
    balancer = find(context)
    found = [
        {
            "PolicyName": name,
            "PolicyTypeName": balancer.policies[name]["PolicyTypeName"],
            "PolicyAttributeDescriptions": balancer.policies[name]["Attributes"],
        }
        for name in _known(balancer, context.params.get("PolicyNames", [])) or balancer.policies
    ]
    return {"PolicyDescriptions": found}


@action("elb", "SetLoadBalancerPoliciesOfListener")
def _set_for_listener(context: Context) -> None:
    balancer = find(context)
    names = _known(balancer, context.params.get("PolicyNames", []))
    _listener(context, balancer)["PolicyNames"] = names


@action("elb", "SetLoadBalancerPoliciesForBackendServer")
def _set_for_backend(context: Context) -> None:
    balancer = find(context)
    names = _known(balancer, context.params.get("PolicyNames", []))
    balancer.backend_policies[context.need("InstancePort")] = names


@action("elb", "SetLoadBalancerListenerSSLCertificate")
def _set_certificate(context: Context) -> None:
    listener = _listener(context, find(context))["Listener"]
    listener["SSLCertificateId"] = context.need("SSLCertificateId")
