"""
Plan, apply, check and remove whole stacks, with no state file.

The SLS files are rendered and run on the master, as an orchestration's are; no daemon is needed.
Every function takes SLS names, ``pillar``, ``saltenv``, ``pillarenv`` and ``stack``.
"""

import contextlib
import os
from collections.abc import Mapping
from typing import Any

Report = dict[str, Any]


def __init__(opts: Mapping[str, Any]) -> None:
    # Salt 3008 notes each runner's job in this folder, which only a master daemon makes.
    with contextlib.suppress(OSError):
        os.makedirs(os.path.join(opts["cachedir"], "proc"), exist_ok=True)


def _answer(name: str, sls: tuple[Any, ...], kwargs: Mapping[str, Any]) -> Report:
    # Salt loads every runner for any salt-run, so the others must not pay for our imports.
    from salt_ext.stack import commands

    return commands.answer_in(globals(), name, sls, kwargs)


def plan(*sls: Any, **kwargs: Any) -> Report:
    """
    Show what ``infra.apply`` would create, update, replace and delete. Nothing is changed.

    stack
        The stack of the states that name none. What it owns and no file declares is an orphan.

    prune : False
        Delete the orphans.

    retire
        SLS names of files that are gone. With ``prune``, what they owned is deleted too.

    adopt : False
        Take over what the states find and no stack owns.

    target
        State ids: only those, and what they need.

    lock
        ``s3://bucket/key`` of a lease that runs on several machines take in turns.

    delete_data : False
        Allow a delete or a replace that loses data.

    save
        A file to write the plan to, for ``infra.apply plan=FILE``.

    CLI Example:

    .. code-block:: bash

        salt-run infra.plan network web pillar='{"size": 3}'
    """
    return _answer("plan", sls, kwargs)


def apply(*sls: Any, **kwargs: Any) -> Report:
    """
    Apply the states, each as soon as all that it names or requires is done.

    It takes the arguments of ``infra.plan``, but for ``save``.

    plan
        A saved plan. Nothing is changed unless the files and the cloud are as they were.

    confirm : False
        Prune even half or more of what one file owns.

    enroll : False
        Then do what ``infra.enroll`` does, for up to ``enroll_timeout`` (600) seconds.

    parallel : 10
        How many states may work at once. False runs them one by one.

    progress : True
        Write a line to standard error when a state starts or ends its work.

    test : False
        Only plan.

    CLI Example:

    .. code-block:: bash

        salt-run infra.apply network web
    """
    return _answer("apply", sls, kwargs)


def enroll(*sls: Any, **kwargs: Any) -> Report:
    """
    Accept the keys that the cloud vouches for, and wait until the minions answer.

    It also removes the keys that it accepted for machines that are gone, and exits 1 if a machine
    with ``minion`` does not answer.

    timeout : 600
        How long to wait, in seconds.

    target
        State ids: only the machines of those.

    test : False
        Only show which keys would be accepted and removed.

    CLI Example:

    .. code-block:: bash

        salt-run infra.enroll web
    """
    return _answer("enroll", sls, kwargs)


def drift(*sls: Any, **kwargs: Any) -> Report:
    """
    Compare the cloud with the states. Exits 2 on drift or an orphan, and 1 on a failure.

    In both cases it fires the event ``salt_ext/infra/drift``.
    It takes ``stack``, ``target`` and ``lock``, as ``infra.plan`` does.

    CLI Example:

    .. code-block:: bash

        salt-run infra.drift network web
    """
    return _answer("drift", sls, kwargs)


def destroy(*sls: Any, **kwargs: Any) -> Report:
    """
    Remove what salt-ext made or adopted for these states. Exits 1 if any of that is left.

    One protected resource refuses the whole destroy. With ``stack`` and no SLS names, all that the
    stack owns is removed; ``profiles`` and ``regions`` then say where, as for ``infra.stacks``.

    confirm : False
        Without it, only the plan is shown, with whatever would block it.

    target
        State ids: only those, and the states whose resources hold theirs.

    adopt : False
        Also delete what the states only found by its name, and what was made without ``stack``.

    It also takes ``stack``, ``prune``, ``retire``, ``lock``, ``delete_data``, ``parallel`` and
    ``progress``, as ``infra.apply`` does.

    CLI Example:

    .. code-block:: bash

        salt-run infra.destroy network web confirm=True
    """
    return _answer("destroy", sls, kwargs)


def validate(*sls: Any, **kwargs: Any) -> Report:
    """
    Check every state's arguments, references and requisites, with no credentials and no call.

    All faults are reported at once, and the exit code is 1 if there are any.

    CLI Example:

    .. code-block:: bash

        salt-run infra.validate network web
    """
    return _answer("validate", sls, kwargs)


def stacks(*sls: Any, **kwargs: Any) -> Report:
    """
    List the stacks that own something, with their files and counts. It needs no files.

    It takes ``providers``, ``profiles``, ``regions``, ``locations`` and ``zones``, as
    ``infra.inventory`` does.

    CLI Example:

    .. code-block:: bash

        salt-run infra.stacks regions=us-east-1,eu-west-1
    """
    return _answer("stacks", sls, kwargs)


def output(*sls: Any, **kwargs: Any) -> Report:
    """
    Return the ids, ARNs, addresses and names of what the states declare, by state id.

    CLI Example:

    .. code-block:: bash

        salt-run infra.output network web --out=json
    """
    return _answer("output", sls, kwargs)


def policy(*sls: Any, **kwargs: Any) -> Report:
    """
    Print the least IAM policy for these files, and a read-only one for plan and drift.

    It takes ``stack``, ``prune``, ``target`` and ``lock``, and adds what those need.

    read_only
        True or False prints that policy alone, as JSON.

    part
        Rights that are too long for one managed policy come as a list of several. With
        ``read_only``, this says which of them to print: 1, 2 and so on.

    CLI Example:

    .. code-block:: bash

        salt-run infra.policy network web read_only=True > plan-policy.json
    """
    return _answer("policy", sls, kwargs)


def inventory(*sls: Any, **kwargs: Any) -> Report:
    """
    List machines. Exits 1 if a place fails, and still lists those of the others.

    With SLS names, only the machines that those files manage are listed. With ``stack`` alone,
    only those of that stack.

    providers
        Of ``aws``, ``clc`` and ``gcp``. Default: those that have a profile or credentials set.

    profiles
        Config or pillar keys: a list, or a mapping of providers to lists.

    regions, locations, zones
        Where to look, for AWS (``all`` for every region), CenturyLink Cloud and Google.

    tags
        A key, or a mapping of keys to values, that a machine must have.

    CLI Example:

    .. code-block:: bash

        salt-run infra.inventory regions=us-east-1,eu-west-1 tags='{role: web}'
    """
    return _answer("inventory", sls, kwargs)


def export(*sls: Any, **kwargs: Any) -> Report:
    """
    Write an SLS for what exists. Applying it changes nothing.

    With SLS names, what those files manage already is left out.

    vpc
        One VPC, by name or id. Default: the whole region.

    provider : aws
        Or ``clc``, with ``location``, or ``gcp``, with ``zone``.

    profile, region
        Where to look. They are written into each state.

    path
        The file to write, which needs ``overwrite=True`` if it exists. Default: print the SLS.

    CLI Example:

    .. code-block:: bash

        salt-run infra.export vpc=main path=/srv/salt/main.sls
    """
    return _answer("export", sls, kwargs)


def migrate(*sls: Any, **kwargs: Any) -> Report:
    """
    Print the native states that files of old ``boto_*`` states mean. Nothing is changed.

    Where the old files change nothing, so do the printed states. Comments say what they leave out.

    path
        The file to write, which needs ``overwrite=True`` if it exists. Default: print the SLS.

    CLI Example:

    .. code-block:: bash

        salt-run infra.migrate legacy > /srv/salt/native.sls
    """
    return _answer("migrate", sls, kwargs)
