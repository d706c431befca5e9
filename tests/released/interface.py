"""Observes the interface as a user meets it: through Salt's loader and the sandbox."""

import inspect
import re
from pathlib import Path
from string import Template

import salt.config
import salt.loader
import salt.utils.args
import yaml
from salt.exceptions import CommandExecutionError

import salt_ext.sandbox
from salt_ext.core import registry
from tests.support.minion import Minion, state

RECORD = Path(__file__).with_name("record.yaml")
SAMPLES = Path(__file__).with_name("samples.yaml")
STRANGER = "qqqq"
"""An argument that nothing takes."""


def signature(function):
    """Parameters in order, as Salt matches a command line against them."""
    spec = salt.utils.args.get_function_argspec(function)
    defaults = [f"={value!r}" for value in spec.defaults or ()]
    suffixes = [""] * (len(spec.args) - len(defaults)) + defaults
    named = [name + suffix for name, suffix in zip(spec.args, suffixes, strict=True)]
    return named + ["*"] * bool(spec.varargs) + ["**"] * bool(spec.keywords)


def connection_of(module):
    """The arguments that say where to connect. Those of the old names keep their old places."""
    if module.startswith("boto"):
        return ()
    return ("profile", *registry.provider(module).overrides, "timeout")


def own_signature(module, function):
    """Without the connection's arguments, which are given by name and so have no position."""
    return [it for it in signature(function) if it.partition("=")[0] not in connection_of(module)]


def sampled():
    return yaml.safe_load(SAMPLES.read_text()).keys()


def nested(path, inner):
    """Put ``inner`` at a path: ``a[]`` is an item of the list ``a``, and ``a.*`` any key of it."""
    for part in reversed(re.findall(r"\[\]|[\w*]+", path)):
        inner = [inner] if part == "[]" else {part.replace("*", "any"): inner}
    return inner


def refused(message):
    return set(re.findall(r"`([^`]+)` is unknown", message))


def state_refusals(minion, function, attempts):
    """What a dry run of a state says to each of these sets of arguments."""
    states = {f"s{n}": state(function, **{**each, "name": "it"}) for n, each in enumerate(attempts)}
    results = minion.highstate(states, test=True)
    return [results[key]["comment"] for key in states]


def function_refusals(minion, function, attempts):
    required = [
        each for each in signature(minion._state.functions[function]) if each.isidentifier()
    ]
    for arguments in attempts:
        try:
            yield repr(minion.call(function, **dict.fromkeys(required, "it") | arguments))
        except CommandExecutionError as error:
            yield str(error)


def runner_refusals(runners, function, attempts):
    return [runners[function](**arguments).get("error", "") for arguments in attempts]


def load_runners(minion, monkeypatch):
    # Finding the real grains takes longer than these tests.
    monkeypatch.setattr(salt.loader, "grains", lambda *_, **__: {"id": "test", "os": "Linux"})
    # Salt's file server has one set of roots in a process, so the two share a folder.
    master = Minion(minion.root)
    master.set_pillar(minion.pillar)
    return salt.loader.runner(salt.config.master_config(str(master.etc / "master")))


def key_paths(value, prefix=""):
    """Every key at every depth, written as for ``nested``."""
    if isinstance(value, list):
        return {path for item in value for path in key_paths(item, f"{prefix}[]")}
    paths = set()
    for key, inner in value.items() if isinstance(value, dict) else ():
        # Other keys are data, such as a device name or a tag of ours.
        if re.fullmatch(r"\w+", str(key)):
            path = f"{prefix}.{key}".lstrip(".")
            # What a dry run plans is read by later states, and not by users.
            paths |= {path, *(() if key in ("planned", "old", "new") else key_paths(inner, path))}
    return paths


def _samples(minion):
    return yaml.safe_load(Template(SAMPLES.read_text()).substitute(minion.pillar))


def _make(minion, samples, key, made, test=False):
    sample = samples[key]
    for needed in sample.get("needs", ()):
        if needed not in made:
            made.add(needed)
            _make(minion, samples, needed, made)
    function, name = f"{sample.get('module', key)}.present", sample.get("name", "it")
    result = minion.apply(function, name, test, **sample["arguments"], **sample.get("scope", {}))
    assert result["result"] is not False, f"{function}: {result['comment']}"
    return result


def returns(cloud, minion, module):
    """The keys that a kind returns over the life of its sample."""
    samples, made = _samples(minion), set()
    name, scope = samples[module].get("name", "it"), samples[module].get("scope", {})
    if module == "aws_dns_record":
        cloud.aws("route53").create_hosted_zone(Name=scope["zone"], CallerReference="1")
    seen = {
        step: _make(minion, samples, module, made, test=step == "planned")
        for step in ("planned", "created", "unchanged")
    }
    seen["get"] = minion.call(f"{module}.get", name, **scope)
    where = {key: value for key, value in scope.items() if key != "type"}
    seen["list"] = minion.call(f"{module}.list", names=[name], **where)[0]
    seen["failed"] = minion.apply(f"{module}.present", name, **{STRANGER: 1})
    how = samples[module].get("absent", {})
    seen["deleted"] = gone = minion.apply(f"{module}.absent", name, **scope, **how)
    assert gone["result"] is True, f"{module}.absent: {gone['comment']}"
    for step in ("created", "unchanged"):
        seen[f"{step} resource"] = seen[step]["resource"]
    for step in ("planned", "created", "unchanged", "failed", "deleted"):
        own = {key: value for key, value in seen[step].items() if not key.startswith("__")}
        seen[step] = own | dict.fromkeys(own.keys() & {"resource", "instances", "servers"})
        del seen[step]["start_time"], seen[step]["duration"]
    return {step: key_paths(value) for step, value in seen.items()}


def reports(minion, runners):
    """The keys of the runner's reports over the life of a stack with a machine of each cloud."""
    samples = _samples(minion)
    stack = {
        key: state(f"{key}.present", name="it", **each["arguments"], **each.get("scope", {}))
        for key, each in samples.items()
        if key in ("aws_vpc", "aws_subnet", "aws_instance", "clc_server", "gcp_tpu")
    }
    sls = minion.sls_name(stack)
    # One by one, since forks would share the fast clock.
    serial = {"parallel": False, "progress": False}
    seen = {
        "plan": runners["infra.plan"](sls),
        "apply": runners["infra.apply"](sls, **serial),
        "drift": runners["infra.drift"](sls),
        "inventory": runners["infra.inventory"](zones="us-central1-b", locations="UC1"),
        "export": runners["infra.export"](vpc="it"),
        "export to a file": runners["infra.export"](
            vpc="it", path=str(minion.root / "exported.sls"), overwrite=True
        ),
        "destroy unconfirmed": runners["infra.destroy"](sls),
        "destroy": runners["infra.destroy"](sls, confirm=True, **serial),
    }
    for step, report in seen.items():
        assert report["retcode"] == 0, f"infra.{step}: {report}"
        for entry in report.get("states", ()):
            entry["changes"] = None
    seen["failed"] = runners["infra.plan"]()
    return {step: key_paths(report) for step, report in seen.items()}


def sandbox_objects(cloud):
    """What a program can reach from the sandbox's public names."""
    return {
        "salt_ext.sandbox": salt_ext.sandbox,
        "Sandbox": cloud,
        "Sandbox.clc": cloud.clc,
        "Sandbox.tpu": cloud.tpu,
        "Sandbox.aws_settings": cloud.aws_settings,
        "Faults": salt_ext.sandbox.Faults(),
        "FastClock": salt_ext.sandbox.FastClock(),
        "Script": cloud.drop_reply("Nothing"),
        "Hiding": cloud.hide_new("vpc"),
        "Call": cloud.calls[0],
    }


def python_signature(function):
    stars = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}
    return [
        stars.get(each.kind) or each.name + _default(each)
        for each in inspect.signature(function).parameters.values()
    ]


def _default(parameter):
    if parameter.default is parameter.empty:
        return ""
    return f"={getattr(parameter.default, '__name__', None) or repr(parameter.default)}"
