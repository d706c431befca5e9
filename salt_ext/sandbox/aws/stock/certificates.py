"""ACM: a certificate is issued once its validation records exist, and kept while it is in use."""

from datetime import timedelta
from typing import Any

from salt_ext.sandbox.aws import moto_adapter
from salt_ext.sandbox.aws.context import Context, action
from salt_ext.sandbox.aws.wire import AwsError


def _certificates(context: Context) -> dict[str, Any]:
    return context.backend("acm")._certificates


def _plain(name: str) -> str:
    return name.rstrip(".").lower()


def _validated(certificate: Any) -> bool:
    public = {
        (_plain(record.name), _plain(value))
        for route53 in moto_adapter.backends("route53")
        for zone in route53.zones.values()
        for record in zone.rrsets
        if record.type == "CNAME" and not zone.private_zone
        for value in record.records
    }
    options = certificate.describe()["Certificate"]["DomainValidationOptions"]
    wanted = (it["ResourceRecord"] for it in options)
    return all((_plain(it["Name"]), _plain(it["Value"])) in public for it in wanted)


def validate_all(context: Context) -> None:
    """Look at DNS for each pending certificate, a lag from now."""

    def validate() -> None:
        for acm in moto_adapter.backends("acm"):
            for certificate in acm._certificates.values():
                if certificate.status == "PENDING_VALIDATION" and _validated(certificate):
                    certificate.status = "ISSUED"

    context.later(validate)


@action("acm", "RequestCertificate")
def _request(context: Context) -> Any:
    known = set(_certificates(context))
    reply = context.moto()
    for arn in _certificates(context).keys() - known:
        certificate = _certificates(context)[arn]
        # moto would issue it after a minute of the wall clock, whatever DNS holds.
        certificate.check = lambda: None
        if context.truth:
            certificate.status = "ISSUED"
            certificate.created_at -= timedelta(days=1)
    validate_all(context)
    return reply


def check_usable(context: Context, arn: str) -> None:
    if ":acm:" not in arn:
        return
    if not (certificate := _certificates(context).get(arn)):
        raise AwsError("CertificateNotFound", f"Certificate '{arn}' not found")
    if certificate.status != "ISSUED":
        message = f"The certificate '{arn}' must have a fully-qualified domain name, and be issued."
        raise AwsError("UnsupportedCertificate", message)


@action("acm", "DescribeCertificate", "ListCertificates", "DeleteCertificate")
def _with_users(context: Context) -> Any:
    balancers = [
        it for each in moto_adapter.backends("elbv2") for it in each.load_balancers.values()
    ]
    for arn, certificate in _certificates(context).items():
        certificate.in_use_by = [
            balancer.arn
            for balancer in balancers
            # moto keeps a listener's certificates as ARNs or as dicts, by the call that set them.
            if any(
                arn in str((it.certificate, it.certificates)) for it in balancer.listeners.values()
            )
        ]
        deleting = context.call.write and arn == context.params.get("CertificateArn")
        if deleting and certificate.in_use_by:
            raise AwsError("ResourceInUseException", f"Certificate {arn} is in use.")
    return context.moto()
