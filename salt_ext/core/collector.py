"""Keeps Python's cycle collector out of work that only builds things that last."""

import functools
import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def paused() -> Iterator[None]:
    """For imports and API models: each collection there walks all of Salt, and frees nothing."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@functools.cache
def settle() -> None:
    """
    Once in a process, when the SDK is loaded: take all that exists out of later collections.

    It is nearly all code and models, which every full collection, every fork and the exit would
    walk again. Reference counting still frees it; only its cycles stay.
    """
    gc.freeze()
