"""A load balancer, as it is declared. ``form`` spells each part as ``forms`` reads it back."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from salt_ext.aws.arguments import Tagged, spelled
from salt_ext.aws.elbv2.kind import HOME, Attributes, Port, Scheme
from salt_ext.aws.elbv2.load_balancer import forms
from salt_ext.core.arguments import Model
from salt_ext.core.errors import InputError
from salt_ext.core.fields import Api, Fixed, Grants, Place, Ref, Required
from salt_ext.core.plan import plain
from salt_ext.core.values import (
    Cidr,
    Count,
    Lower,
    Many,
    Name,
    Text,
    Whole,
    Word,
    matching,
    unique,
)

GROUP = Ref("aws_target_group", key="target_group_arns")
CERTIFICATE = Ref("aws_certificate", "arn", key="certificate_arns", as_is="arn:")
_PROTOCOLS = {"application": ("HTTP", "HTTPS"), "network": ("TCP", "TLS", "UDP", "TCP_UDP")}
_SECURE = ("HTTPS", "TLS")
_MOST_VALUES = 5

AddressType = Annotated[Literal["ipv4", "dualstack", "dualstack-without-public-ipv4"], Lower]
_Type = Annotated[Literal["application", "network"], Lower]
_Protocol = Annotated[str, spelled(*_PROTOCOLS["application"], *_PROTOCOLS["network"])]
_Method = Annotated[Name, AfterValidator(str.upper)]
_Filled = Field(min_length=1)


class Redirect(Model):
    """What is left out stays as in the request."""

    protocol: Annotated[str, spelled("HTTP", "HTTPS", "#{protocol}")] | None = None
    """`HTTP` or `HTTPS`."""
    port: Annotated[Name, matching(r"[1-9]\d{0,4}|#\{port\}", "a port")] | None = None
    """A change of `protocol` does not change it."""
    host: Name | None = None
    """May hold `#{host}`."""
    path: Annotated[Name, matching(r"/.*", "a path that starts with /")] | None = None
    """May hold `#{path}`, which has no leading slash."""
    query: Text | None = None
    """Without the `?`. May hold `#{query}`."""
    status: Annotated[Literal[301, 302], BeforeValidator(lambda it: int(str(it)))] = 301
    """301 or 302."""

    @model_validator(mode="after")
    def _leads_elsewhere(self) -> "Redirect":
        place = self.given("protocol", "port", "host", "path")
        if place.items() <= forms.UNCHANGED.items():
            raise ValueError("would loop; change one of `protocol`, `port`, `host` and `path`")
        return self


class Response(Model):
    status: Annotated[Whole, Field(ge=200, le=599)]
    """2xx, 4xx or 5xx."""
    body: Annotated[Text, Field(max_length=1024)] = ""
    """Up to 1,024 characters."""
    content_type: Word = forms.PLAIN_TEXT
    """Such as `text/html` or `application/json`."""

    @model_validator(mode="after")
    def _no_redirect(self) -> "Response":
        if self.status // 100 == 3:
            raise ValueError("a `status` of 3xx needs `redirect`, not `respond`")
        return self


class Share(Model):
    name: Annotated[Name, GROUP]
    """The target group."""
    weight: Annotated[Count, Field(le=999)] = 1
    """Its share of the requests, from 0 to 999."""


_Shares = Annotated[Many[Share], Field(min_length=1, max_length=5), unique("name")]


class Action(Model):
    target_group: Annotated[Name | None, GROUP] = None
    """Forward to it. Give this, `target_groups`, `redirect` or `respond`."""
    target_groups: _Shares | None = None
    """Forward to these, by weight."""
    stickiness: Annotated[Count, Field(le=604800)] | None = None
    """Seconds for which a client stays with one of `target_groups`. HTTP(S) only. Default: 0."""
    redirect: Redirect | None = None
    """Send the client elsewhere."""
    respond: Response | None = None
    """Answer without asking a target."""

    @model_validator(mode="after")
    def _one_action(self) -> "Action":
        if len(given := [*self.given(*forms.ACTIONS)]) > 1:
            raise ValueError(f"give `{given[0]}` or `{given[1]}`, not both")
        if self.stickiness and not self.target_groups:
            raise ValueError("`stickiness` goes only with `target_groups`")
        return self

    @property
    def groups(self) -> list[str]:
        shares = self.target_groups or ()
        return [self.target_group] if self.target_group else [each.name for each in shares]

    def action(self) -> forms.Form | None:
        if self.redirect:
            return {"redirect": forms.without(plain(self.redirect), forms.UNCHANGED)}
        if self.respond:
            return {"respond": forms.without(plain(self.respond), forms.NO_CONTENT)}
        shares = self.target_groups or ()
        weights = {each.name: each.weight for each in shares} or dict.fromkeys(self.groups, 1)
        return forms.forward(weights, self.stickiness) if weights else None


class Rule(Action):
    """A request must meet each condition that is given, by any of its values."""

    hosts: Annotated[Many[Word], _Filled] | None = None
    """Such as `*.example.com`."""
    paths: Annotated[Many[Name], _Filled] | None = None
    """Such as `/admin/*`."""
    methods: Annotated[Many[_Method], _Filled] | None = None
    """Such as `POST`."""
    source_ips: Annotated[Many[Cidr], _Filled] | None = None
    """CIDR blocks."""
    headers: Annotated[dict[Word, Annotated[Many[Name], _Filled]], _Filled] | None = None
    """Each header's name, with its values."""
    query: Annotated[Many[Name], _Filled] | None = None
    """Each `key=value`, or a value under any key."""

    @model_validator(mode="after")
    def _complete(self) -> "Rule":
        lists = [*self.given(*forms.LISTS, "query").values(), *(self.headers or {}).values()]
        if not lists:
            raise ValueError("needs a condition, such as `paths` or `hosts`")
        if sum(len(set(each)) for each in lists) > _MOST_VALUES:
            raise ValueError(f"AWS allows {_MOST_VALUES} values in a rule's conditions; split it")
        if not self.given(*forms.ACTIONS):
            raise ValueError("needs `target_group`, `target_groups`, `redirect` or `respond`")
        return self

    def form(self) -> forms.Form:
        when: dict[str, Any] = self.given(*forms.LISTS, "query")
        when = {key: sorted(set(values)) for key, values in when.items()}
        if self.headers:
            when["headers"] = {key: sorted(set(values)) for key, values in self.headers.items()}
        return {"conditions": when, "action": self.action()}


class Listener(Action):
    port: Port
    """Tells it from the balancer's other listeners."""
    protocol: _Protocol | None = None
    """Default for a new one: `HTTP` or `TCP`, and with a `certificate` `HTTPS` or `TLS`."""
    certificate: Annotated[Name | None, CERTIFICATE] = None
    """The name of an `aws_certificate`, or an ARN."""
    extra_certificates: Annotated[Many[Name] | None, CERTIFICATE, Grants([])] = None
    """All the others, of which the client's host name picks one."""
    ssl_policy: Name | None = None
    """Default for a new one: `ELBSecurityPolicy-TLS13-1-2-2021-06`."""
    rules: Annotated[Many[Rule] | None, Grants([])] = None
    """All its rules. The first that matches wins, and the listener's own action comes last."""

    @model_validator(mode="after")
    def _distinct_rules(self) -> "Listener":
        conditions = [each.form()["conditions"] for each in self.rules or ()]
        if twice := [each for each in conditions if conditions.count(each) > 1]:
            raise ValueError(f"two `rules` match {twice[0]}, so the later would never be reached")
        return self

    def form(self, balancer_type: str, found: forms.Form | None) -> forms.Form:
        """What is managed of it, with the defaults of a new one. Refuses what AWS would."""
        known, old = _PROTOCOLS.get(balancer_type, ()), found or {}
        if not known:
            raise InputError(f"The `listeners` of a {balancer_type} balancer cannot be managed.")
        protocol = self.protocol or (known[1] if self.certificate else old.get("protocol"))
        form = self.given("certificate", "ssl_policy") | {"protocol": protocol or known[0]}
        if self.protocol and self.protocol not in known:
            self._refuse(f"the `type` {balancer_type} has the protocols {', '.join(known)}")
        if form["protocol"] in _SECURE:
            if not self.certificate and not old.get("certificate"):
                self._refuse(f"{protocol} needs a `certificate`")
            if old.get("protocol") not in _SECURE:
                form.setdefault("ssl_policy", forms.SSL_POLICY)
        elif self.certificate or self.ssl_policy or self.extra_certificates:
            self._refuse(f"certificates and `ssl_policy` need {known[1]} and a `certificate`")
        by_request = (self.rules, self.redirect, self.respond, self.stickiness)
        if balancer_type == "network" and any(by_request):
            self._refuse(
                "a network balancer takes no `rules`, `redirect`, `respond` or `stickiness`"
            )
        redirects = (each.redirect for each in (self, *(self.rules or ())) if each.redirect)
        if protocol == "HTTPS" and any(each.protocol == "HTTP" for each in redirects):
            self._refuse("AWS does not redirect from HTTPS to HTTP")
        if action := self.action():
            form["action"] = action
        elif not found:
            self._refuse("a new one needs `target_group`, `target_groups`, `redirect` or `respond`")
        if self.rules is not None and balancer_type == "application":
            form["rules"] = [each.form() for each in self.rules]
        if self.extra_certificates is not None and form["protocol"] in _SECURE:
            default = self.certificate or old.get("certificate")
            form["extra_certificates"] = sorted(set(self.extra_certificates) - {default})
        return form

    def _refuse(self, reason: str) -> None:
        raise InputError(f"Bad listener on port {self.port}: {reason}.")


class BalancerArgs(Tagged):
    never_null = ("scheme",)

    vpc: Annotated[Name | None, HOME, Place] = None
    """Where the names of `subnets` are looked up."""
    subnets: Annotated[
        Annotated[Many[Name], _Filled] | None,
        Api("Subnets", "sort(AvailabilityZones[].SubnetId || `[]`)"),
        Ref("aws_subnet"),
        Required,
        Place,
    ] = None
    """One for each zone. An application balancer needs two."""
    security_groups: Annotated[
        Many[Name] | None,
        Api("SecurityGroups", "sort(SecurityGroups || `[]`)"),
        Ref("aws_security_group"),
    ] = None
    """A network balancer that is created with none can never have any."""
    type: Annotated[_Type | None, Api("Type", default="application"), Fixed] = None
    """`application` (the default) or `network`."""
    scheme: Annotated[Scheme | None, Api("Scheme", default="internet-facing"), Fixed] = None
    """`internet-facing` (the default) or `internal`."""
    ip_address_type: Annotated[AddressType | None, Api("IpAddressType", default="ipv4")] = None
    """`ipv4` (the default), `dualstack` or `dualstack-without-public-ipv4`."""
    listeners: Annotated[
        Annotated[Many[Listener], unique("port")] | None, Grants([], item_key="port")
    ] = None
    """All its listeners. What one of them leaves out is unmanaged."""
    attributes: Attributes | None = None
    """By AWS's names, such as `idle_timeout.timeout_seconds`. Only the given keys are managed."""
