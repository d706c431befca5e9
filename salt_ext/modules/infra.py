"""
Plan, apply, check and remove whole stacks from a minion. The code is in ``salt_ext/stack/``.

These are the jobs of the runner ``infra``, with the minion's own files, pillar and credentials, so
they need no master. Each takes SLS names, ``pillar``, ``saltenv``, ``pillarenv`` and ``stack``.
"""

from typing import Any

Report = dict[str, Any]

__outputter__ = dict.fromkeys(("plan", "apply", "drift", "destroy", "validate", "output"), "infra")


def _answer(name: str, sls: tuple[Any, ...], kwargs: dict[str, Any]) -> Report:
    # Salt loads every module for some calls, and those must not pay for our imports.
    from salt_ext.stack import commands

    return commands.answer_in(globals(), name, sls, kwargs)


def plan(*sls: Any, **kwargs: Any) -> Report:
    """
    Show what ``infra.apply`` would create, update, replace and delete. Nothing is changed.

    It also takes ``prune``, ``retire``, ``adopt``, ``target``, ``lock``, ``delete_data`` and
    ``save``.

    CLI Example:

    .. code-block:: bash

        salt-call infra.plan network web
    """
    return _answer("plan", sls, kwargs)


def apply(*sls: Any, **kwargs: Any) -> Report:
    """
    Apply the states, each as soon as all that it names or requires is done.

    It takes the arguments of ``infra.plan`` but for ``save``, and ``plan``, ``confirm``,
    ``parallel``, ``progress`` and ``test``.

    CLI Example:

    .. code-block:: bash

        salt-call infra.apply network web
    """
    return _answer("apply", sls, kwargs)


def drift(*sls: Any, **kwargs: Any) -> Report:
    """
    Compare the cloud with the states. ``retcode`` is 2 on drift, and 1 on a failure.

    It also takes ``target`` and ``lock``.

    CLI Example:

    .. code-block:: bash

        salt-call --retcode-passthrough infra.drift network web
    """
    return _answer("drift", sls, kwargs)


def destroy(*sls: Any, **kwargs: Any) -> Report:
    """
    Remove what salt-ext made or adopted for these states or, with no SLS names, for ``stack``.

    Without ``confirm=True`` it only plans. It also takes ``prune``, ``retire``, ``adopt``,
    ``target``, ``lock``, ``delete_data``, ``parallel`` and ``progress``.

    CLI Example:

    .. code-block:: bash

        salt-call infra.destroy network web confirm=True
    """
    return _answer("destroy", sls, kwargs)


def validate(*sls: Any, **kwargs: Any) -> Report:
    """
    Check every state's arguments, references and requisites, with no credentials and no call.

    CLI Example:

    .. code-block:: bash

        salt-call infra.validate network web
    """
    return _answer("validate", sls, kwargs)


def output(*sls: Any, **kwargs: Any) -> Report:
    """
    Return the ids, ARNs, addresses and names of what the states declare, by state id.

    CLI Example:

    .. code-block:: bash

        salt-call infra.output network web --out=json
    """
    return _answer("output", sls, kwargs)
