"""Fetches a file or a folder from Salt's file server."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from salt_ext.core.errors import InputError
from salt_ext.core.sources import Source, is_litter


def from_file_server(salt: Mapping[str, Any], url: str, saltenv: str, argument: str) -> Source:
    """Return what a ``salt://`` URL names. The listing decides, as the cache keeps old files."""
    path, _, own_saltenv = url.removeprefix("salt://").partition("?saltenv=")
    path, saltenv = path.strip("/"), own_saltenv or saltenv

    def fetched(name: str) -> Path:
        if "?" in name:
            raise InputError(f"`{argument}`: Salt cannot serve {name}. Take the ? out of its name.")
        if not (cached := salt["cp.cache_file"](f"salt://{name}", saltenv)):
            raise InputError(
                f"`{argument}`: no file was found at or in salt://{name}. "
                f"Check it and the saltenv ({saltenv})."
            )
        return Path(cached)

    if not path:
        raise InputError(f"`{argument}`: {url} is the whole file server. Name a file or a folder.")
    listed = salt["cp.list_master"](saltenv, prefix=path)
    inside = [each.removeprefix(f"{path}/") for each in listed if each.startswith(f"{path}/")]
    files = {name: fetched(f"{path}/{name}") for name in inside if not is_litter(name)}
    return Source(url, f"salt://{path}?saltenv={saltenv}", files or {"": fetched(path)})
