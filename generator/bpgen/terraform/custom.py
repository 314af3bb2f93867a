"""The blueprint's own modules, wired to what bpgen builds."""

import re
from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any

from bpgen.blueprint.terraform import ModuleSpec
from bpgen.deployment import Deployment
from bpgen.diagnostics import Finding, KeyPath
from bpgen.terraform.folder import DeploymentFolder
from bpgen.terraform.root import Expr, Module
from bpgen.wording import closest, quoted

SUBFOLDER = "custom"
REFERENCE = "$output"

_NAME = r"[A-Za-z_][-A-Za-z0-9_]*"
_META_ARGUMENTS = {"source", "version", "providers", "count", "for_each", "depends_on", "lifecycle"}
_REGISTRY = re.compile(r"(?!github\.com|bitbucket\.org)([-\w.:]+/)?[-\w]+/[-\w]+/\w+(//.*)?")
_CREDENTIALS = re.compile(r"://[^/]*:[^/]*@|https?://[^/]*@|[?&](sshkey|\w*(token|secret)\w*)=")


def add_custom_modules(folder: DeploymentFolder, deployment: Deployment) -> list[Finding]:
    """Comes last, when every output exists. Returns what is wrong with the wiring."""
    specs = dict(sorted(deployment.blueprint.terraform.modules.items()))
    if not specs:
        return []
    wiring = _Wiring(folder, deployment, specs)
    for name, spec in specs.items():
        at = ("terraform", "modules", name)
        wiring.findings += _problems(at, spec)
        source = f"./{SUBFOLDER}/{name}" if spec.is_local else spec.source
        inputs = {k: wiring.value(v, (*at, "inputs", k)) for k, v in spec.inputs.items()}
        folder.root.include(Module(_call(name), source, inputs, version=spec.version))
        folder.files |= {f"{SUBFOLDER}/{name}/{path}": data for path, data in spec.files.items()}
    for name, spec in specs.items():
        if spec.keep:
            folder.keep(folder.root.modules[_call(name)])
    return [*wiring.findings, *_cycles(folder, specs)]


def _call(name: str) -> str:
    return f"{SUBFOLDER}_{name}"


class _Wiring:
    def __init__(
        self, folder: DeploymentFolder, deployment: Deployment, specs: Mapping[str, ModuleSpec]
    ) -> None:
        self.findings: list[Finding] = []
        self.specs = specs
        facts = ("name", "project", "region", "zone", "labels")
        self.outputs: dict[str, Any] = {fact: getattr(deployment, fact) for fact in facts}
        self.outputs |= {name: value for name, (value, _) in folder.root.outputs.items()}

    def value(self, value: Any, at: KeyPath) -> Any:
        if isinstance(value, dict) and any(key.lower().startswith(REFERENCE) for key in value):
            return self.reference(value, at)
        # CDKTF would drop what is empty, and round a number beyond JavaScript's range.
        if value is None or value == {}:
            return Expr("null" if value is None else "{}")
        if isinstance(value, int) and abs(value) > 2**53:
            return Expr(str(value))
        if isinstance(value, dict):
            return {key: self.value(entry, (*at, key)) for key, entry in value.items()}
        if isinstance(value, list):
            return [self.value(item, (*at, index)) for index, item in enumerate(value)]
        return value

    def reference(self, written: dict[str, Any], at: KeyPath) -> Any:
        name = written.get(REFERENCE)
        if len(written) > 1 or not isinstance(name, str):
            message = "a reference is a mapping of `$output` alone to a name"
            return self.refuse(at, message, "write it like `{$output: network}`")
        if match := re.fullmatch(rf"modules\.({_NAME})\.({_NAME})", name):
            return self.module_output(match[1], match[2], (*at, REFERENCE))
        value: Any = self.outputs
        steps = name.split(".")
        for depth, step in enumerate(steps):
            known = (
                [k for k, v in value.items() if v is not None] if isinstance(value, dict) else []
            )
            if step not in known:
                options = [".".join([*steps[:depth], key]) for key in sorted(known)]
                fix = _choose(name, options or [".".join(steps[:depth])])
                message = f"this deployment has no output {quoted(name)}"
                return self.refuse((*at, REFERENCE), message, fix)
            value = value[step]
        return value

    def module_output(self, module: str, output: str, at: KeyPath) -> Any:
        if module not in self.specs:
            message = f"`terraform.modules` has no `{module}`"
            return self.refuse(at, message, _choose(module, list(self.specs)))
        declared = _declared("output", self.specs[module])
        if declared is not None and output not in declared:
            message = f"the module `{module}` has no output `{output}`"
            return self.refuse(at, message, _choose(output, declared))
        return Expr(f"module.{_call(module)}.{output}")

    def refuse(self, at: KeyPath, message: str, fix: str) -> None:
        self.findings.append(Finding("unknown-output", at, message, fix))


def _problems(at: KeyPath, spec: ModuleSpec) -> Iterator[Finding]:
    if spec.version and not _REGISTRY.fullmatch(spec.source):
        fix = "remove it; pin a git source with `?ref=TAG`"
        message = "only a registry module takes a `version`"
        yield Finding("module-source", (*at, "version"), message, fix)
    if _CREDENTIALS.search(spec.source):
        message = "the source holds a credential, which would be written into the deployment"
        yield Finding("module-source", at, message, "leave it to git's credential helper")
    declared = _declared("variable", spec)
    for key in spec.inputs:
        if key in _META_ARGUMENTS or not re.fullmatch(_NAME, key):
            message = f"{quoted(key)} cannot be a module's variable"
            fix = "for meta-arguments, call the module from a .tf file in the deployment folder"
        elif declared is not None and key not in declared:
            message, fix = f"the module has no variable {quoted(key)}", _choose(key, declared)
        else:
            continue
        yield Finding("module-input", (*at, "inputs", key), message, fix, on_key=True)


def _declared(block: str, spec: ModuleSpec) -> list[str] | None:
    """The names of a module's variables or outputs, where they can be read without Terraform."""
    top = {path: data for path, data in spec.files.items() if "/" not in path}
    if not top or any(path.endswith(".tf.json") for path in top):
        return None
    text = b"\n".join(data for path, data in top.items() if path.endswith(".tf"))
    return sorted(
        set(re.findall(rf'\b{block}[ \t]+"?({_NAME})"?[ \t]*\{{', text.decode("latin-1")))
    )


def _cycles(folder: DeploymentFolder, specs: Mapping[str, ModuleSpec]) -> Iterator[Finding]:
    calls = {_call(name): name for name in specs}
    needs = {
        name: sorted(calls[other] for other in folder.root.modules[call].needs & calls.keys())
        for call, name in calls.items()
    }
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        loop = error.args[1]
        message = f"the modules wait for each other: {' -> '.join(loop)}"
        at = ("terraform", "modules", loop[0], "inputs")
        yield Finding("module-input", at, message, "take out one of the references")


def _choose(word: str, options: list[str]) -> str:
    if meant := closest(word, options):
        return f"did you mean `{meant}`?"
    return f"there are: {', '.join(options)}" if options else "it declares none"
