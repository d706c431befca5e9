"""Whether what a cloud shows can be another spelling of what it was sent."""

import json
import re
from collections.abc import Mapping
from typing import Any


def resembles(sent: Any, read: Any) -> bool:
    """
    Return whether two values differ only as providers are known to respell.

    That is by letter case, white space, order, the type of a scalar, a name for an ARN, a longer
    version, or a final dot or slash.
    """
    if isinstance(sent, Mapping) and isinstance(read, Mapping):
        return sent.keys() == read.keys() and all(resembles(sent[key], read[key]) for key in sent)
    if isinstance(sent, list) and isinstance(read, list):
        return (
            len(sent) == len(read)
            and all(any(resembles(item, each) for each in read) for item in sent)
            and all(any(resembles(each, item) for each in sent) for item in read)
        )
    if sent is None or read is None:
        return sent is read
    if isinstance(sent, Mapping | list) or isinstance(read, Mapping | list):
        return False
    short, long = sorted((_folded(sent), _folded(read)), key=len)
    return short == long or _is_name_in_arn(short, long) or _is_longer_version(short, long)


def _folded(value: Any) -> str:
    text = str(value)
    if text.lstrip().startswith(("{", "[")):
        try:
            text = json.dumps(json.loads(text), sort_keys=True)
        except ValueError:
            return text
    return " ".join(text.casefold().split()).rstrip("./")


def _is_name_in_arn(name: str, arn: str) -> bool:
    return bool(name) and arn.startswith("arn:") and arn.endswith((f":{name}", f"/{name}"))


def _is_longer_version(short: str, long: str) -> bool:
    return bool(re.fullmatch(r"\d+(\.\d+)+", short)) and long.startswith(f"{short}.")
