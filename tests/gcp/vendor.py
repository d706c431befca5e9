"""Google's own client and discovery documents, as judges of the sandbox and of our requests."""

import functools
import json
import re

from google.cloud import tpu_v2
from google.oauth2.credentials import Credentials
from googleapiclient import discovery
from googleapiclient.discovery_cache import get_static_doc

_TYPES = {"string": str, "boolean": bool, "integer": int, "array": list, "object": dict}


def client(cloud):
    return tpu_v2.TpuClient(
        credentials=Credentials(cloud.tpu.issue_token()),
        transport="rest",
        client_options={"api_endpoint": cloud.url},
    )


def v1_nodes(cloud):
    """google-cloud-tpu speaks v1 over gRPC only, so this is the discovery client."""
    service = discovery.build_from_document(
        get_static_doc("tpu", "v1"),
        credentials=Credentials(cloud.tpu.issue_token()),
        client_options={"api_endpoint": cloud.url},
    )
    return service.projects().locations().nodes()


@functools.cache
def document(version):
    return json.loads(get_static_doc("tpu", version))


def _methods(resource):
    yield from resource.get("methods", {}).values()
    for child in resource.get("resources", {}).values():
        yield from _methods(child)


def method_of(verb, path):
    """The version's document, and its method for a request."""
    doc = document(path.split("/")[1])
    for method in _methods(doc):
        pattern = re.sub(r"\{\w+\}", "[^/:]+", method["flatPath"])
        if method["httpMethod"] == verb and re.fullmatch(pattern, path[1:]):
            return doc, method
    raise AssertionError(f"Google documents no {verb} {path}")


def check_value(doc, schema, value, where, sent):
    """``sent`` values may not hold output fields."""
    assert not (sent and schema.get("readOnly")), f"{where} is output only"
    schema = doc["schemas"].get(schema.get("$ref"), schema)
    if schema["type"] == "any":
        return
    assert type(value) is _TYPES[schema["type"]], f"{where} is not of type {schema['type']}"
    assert value in schema.get("enum", [value]), f"{where} cannot be {value}"
    for item in value if isinstance(value, list) else ():
        check_value(doc, schema["items"], item, f"{where}[]", sent)
    for key, item in value.items() if isinstance(value, dict) else ():
        inner = schema.get("properties", {}).get(key) or schema.get("additionalProperties")
        assert inner, f"{where} has no field {key}"
        check_value(doc, inner, item, f"{where}.{key}", sent)


def check_request(verb, path, query, body):
    doc, method = method_of(verb, path)
    known = {name for name, each in method["parameters"].items() if each["location"] == "query"}
    assert set(query) <= known, f"{method['id']} takes no {set(query) - known}"
    assert (body is not None) == ("request" in method), f"{method['id']}: wrong use of a body"
    if body is not None:
        check_value(doc, method["request"], body, method["id"], sent=True)


def check_reply(verb, path, body):
    doc, method = method_of(verb, path)
    check_value(doc, method["response"], body, method["id"], sent=False)
