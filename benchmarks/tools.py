"""The tools that are compared. Each has the jobs ``subnets``, ``stack`` and ``vpc`` in work/."""

import json
import os
import re
import shutil
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path

from benchmarks.measure import Invalid, Sample, run
from benchmarks.proxy import denying_proxy
from salt_ext.sandbox import Sandbox
from tests.support.minion import EXAMPLES, PUBLIC_KEY, Minion

WORK = Path(__file__).with_name("work")
_NOTHING_TO_DO = re.compile(r"^\d+ unchanged\.$", re.MULTILINE)
_WIDE = "-parallelism=50"
"""For the runs of OpenTofu that are not measured."""


class Missing(Exception):
    """A peer is not installed."""


class Tool(ABC):
    name: str

    def __init__(self, cloud: Sandbox, folder: Path) -> None:
        self.cloud, self.folder = cloud, folder
        self.inputs = {"image": cloud.image, "public_key": PUBLIC_KEY}
        folder.mkdir(parents=True, exist_ok=True)

    @abstractmethod
    def version(self) -> str: ...

    @abstractmethod
    def apply(self, job: str) -> Sample: ...

    def begin(self, job: str) -> None:  # noqa: B027
        """Forget all earlier runs. Not timed."""

    def mend(self) -> None:  # noqa: B027
        """Do what its user would between a failed run and the next. Not timed."""

    def adopt(self, job: str, ids: Mapping[str, str]) -> None:
        """Take over resources that exist, and warm the tool's caches. Not timed."""
        self.begin(job)
        self.apply("vpc").unchanged()


class Salt(Tool):
    """``salt-call state.apply``."""

    def __init__(self, cloud: Sandbox, folder: Path, programs: Path, name: str) -> None:
        super().__init__(cloud, folder)
        self.name, self.programs, self.minion = name, programs, Minion(folder)
        roots = [self.minion.states, WORK / name.replace(".", "-"), EXAMPLES]
        self.minion.configure(file_roots={"base": [str(root) for root in roots]})
        self.minion.set_pillar(self.inputs)

    def version(self) -> str:
        return _versions(self.programs / "python", self.name, "salt")

    def begin(self, job: str) -> None:
        self.minion.forget()

    def apply(self, job: str, *arguments: str, **variables: str) -> Sample:
        return self.call("state.apply", job, *arguments, **variables)

    def call(self, *arguments: str, program: str = "salt-call", **variables: str) -> Sample:
        local = ["--local"] if program == "salt-call" else []
        command = [self.programs / program, *local, "-c", self.minion.etc]
        return run(self.cloud, [*command, *arguments], self.folder, **variables)


class Infra(Salt):
    """``salt-run infra.apply``."""

    def apply(self, job: str, *arguments: str, **variables: str) -> Sample:
        return self._job("apply", job, *arguments, **variables)

    def plan(self, job: str, *arguments: str) -> Sample:
        """Plan a stack that is as declared. A plan that finds anything to do voids the row."""
        sample = self._job("plan", job, *arguments).unchanged()
        if not _NOTHING_TO_DO.search(sample.out):
            raise Invalid(f"the plan is not empty: {sample.out[-1500:]}")
        return sample

    def destroy(self, job: str, *arguments: str) -> Sample:
        return self._job("destroy", job, "confirm=True", "delete_data=True", *arguments)

    def prepare(self, job: str, *arguments: str) -> dict[str, str]:
        """Build a stack as quickly as the sandbox answers, and return the id for each state."""
        self.begin(job)
        pillar = f"pillar={json.dumps({**self.inputs, 'aws': {'request_rate': 0}})}"
        # With no latency to hide, forks only cost time.
        options = (pillar, "parallel=False", "--out=json", *arguments)
        return self.ids_in(self.call("infra.apply", job, *options, program="salt-run").ok())

    @staticmethod
    def ids_in(sample: Sample) -> dict[str, str]:
        """Return the id of each state's resource, from a run with ``--out=json``."""
        return {each["id"]: each["resource_id"] for each in json.loads(sample.out)["states"]}

    def _job(self, function: str, job: str, *arguments: str, **variables: str) -> Sample:
        options = (f"pillar={json.dumps(self.inputs)}", *arguments)
        return self.call(f"infra.{function}", job, *options, program="salt-run", **variables)


class SaltextBoto3(Salt):
    name = "saltext.boto3"

    def __init__(self, cloud: Sandbox, folder: Path) -> None:
        programs = _program("BENCH_SALTEXT_BOTO3", "salt-call").parent
        super().__init__(cloud, folder, programs, self.name)


class Ansible(Tool):
    name = "Ansible"

    def __init__(self, cloud: Sandbox, folder: Path) -> None:
        super().__init__(cloud, folder)
        self.program = _program("BENCH_ANSIBLE", "ansible-playbook")

    def version(self) -> str:
        core = _output(self.program, "--version").splitlines()[0]
        galaxy = self.program.with_name("ansible-galaxy")
        listed = _output(galaxy, "collection", "list", "amazon.aws")
        if not (collection := re.search(r"amazon\.aws +(\S+)", listed)):
            raise Missing(f"{self.program} has no amazon.aws")
        return f"ansible-core {core.split()[-1].rstrip(']')}, amazon.aws {collection[1]}"

    def apply(self, job: str) -> Sample:
        command = [self.program, "-e", json.dumps(self.inputs), WORK / "ansible" / f"{job}.yml"]
        return run(self.cloud, command, self.folder)


class OpenTofu(Tool):
    name = "OpenTofu"

    def __init__(self, cloud: Sandbox, folder: Path) -> None:
        super().__init__(cloud, folder)
        self.generated: dict[str, str] = {}
        """By job, the configurations in JSON that are not in work/."""
        self.program = _program("BENCH_OPENTOFU", "tofu")
        beside = self.program.parents[1] / "plugins"
        self.plugins = Path(os.environ.get("BENCH_OPENTOFU_PLUGINS", beside)).absolute()
        self.providers = sorted(self.plugins.glob("registry.terraform.io/hashicorp/aws/*"))
        if not self.providers:
            raise Missing(f"{self.plugins} has no AWS provider; set BENCH_OPENTOFU_PLUGINS")

    def version(self) -> str:
        core = _output(self.program, "version").splitlines()[0].replace(" v", " ")
        return f"{core}, AWS provider {self.providers[-1].name}"

    def begin(self, job: str) -> None:
        for old in (*self.folder.glob("*.tf"), *self.folder.glob("*.tf[.s]*")):
            old.unlink()
        shutil.copy(WORK / "opentofu" / "common.tf", self.folder)
        if job in self.generated:
            (self.folder / f"{job}.tf.json").write_text(self.generated[job])
        else:
            shutil.copy(WORK / "opentofu" / f"{job}.tf", self.folder)
        (self.folder / "terraform.tfvars.json").write_text(json.dumps(self.inputs))
        if not (self.folder / ".terraform").exists():
            # With a plugin directory it asks no registry.
            self._tofu("init", f"-plugin-dir={self.plugins}").ok()

    def mend(self) -> None:
        """It would replace what it made and could not read, and meet the same lag again."""
        for resource in json.loads((self.folder / "terraform.tfstate").read_text())["resources"]:
            if any(each.get("status") == "tainted" for each in resource["instances"]):
                self._tofu("untaint", f"{resource['type']}.{resource['name']}").ok()

    def adopt(self, job: str, ids: Mapping[str, str]) -> None:
        self.begin(job)
        imports = self.folder / "imports.tf"
        blocks = (f'import {{\n  to = {to}\n  id = "{id_}"\n}}\n' for to, id_ in ids.items())
        imports.write_text("".join(blocks))
        self._tofu("apply", "-auto-approve", _WIDE).unchanged()
        imports.unlink()

    def prepare(self, job: str) -> None:
        """Build a stack. Not timed."""
        self.begin(job)
        self._tofu("apply", "-auto-approve", _WIDE).ok()

    def plan(self, job: str) -> Sample:
        """Plan a stack that is as declared. A plan that finds anything to do voids the row."""
        return self._tofu("plan", "-detailed-exitcode").unchanged()

    def apply(self, job: str) -> Sample:
        return self._tofu("apply", "-auto-approve")

    def destroy(self, job: str) -> Sample:
        return self._tofu("destroy", "-auto-approve")

    def _tofu(self, *arguments: str) -> Sample:
        quiet = {"CHECKPOINT_DISABLE": "1", "TF_INPUT": "0", "TF_CLI_ARGS": "-no-color"}
        with denying_proxy() as url:
            proxy = {"HTTP_PROXY": url, "HTTPS_PROXY": url}
            return run(self.cloud, [self.program, *arguments], self.folder, **quiet, **proxy)


PEERS = (SaltextBoto3, Ansible, OpenTofu)


def _program(variable: str, name: str) -> Path:
    """In the environment that ``variable`` names, or else on ``PATH``."""
    prefix = os.environ.get(variable)
    if found := shutil.which(name, path=prefix and str(Path(prefix).expanduser() / "bin")):
        return Path(found).absolute()
    raise Missing(f"{prefix}/bin has no {name}" if prefix else f"set {variable}")


def _output(*command: object) -> str:
    done = subprocess.run(
        [str(part) for part in command], stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    return done.stdout


def _versions(python: Path, *packages: str) -> str:
    code = "import sys, importlib.metadata as m; print(*map(m.version, sys.argv[1:]))"
    if not (python.exists() and (found := _output(python, "-I", "-c", code, *packages).split())):
        raise Missing(f"it is not beside {python.with_name('salt-call')}; set BENCH_SALTEXT_BOTO3")
    return ", ".join(f"{name} {number}" for name, number in zip(packages, found, strict=True))
