"""Adds the blueprint's `terraform.modules` to the root, and resolves their `$output` references."""

import re
from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any

from bpgen import hcl
from bpgen.deployment import Deployment
from bpgen.deployment.terraform import CustomModule
from bpgen.diagnostics import Finding, KeyPath
from bpgen.terraform.folder import DeploymentFolder
from bpgen.terraform.root import Expr, Module
from bpgen.wording import closest, quoted

SUBFOLDER = "custom"
REFERENCE = "$output"

_NAME = r"[A-Za-z_][-A-Za-z0-9_]*"
_META_ARGUMENTS = {"source", "version", "providers", "count", "for_each", "depends_on", "lifecycle"}
_REGISTRY_SOURCE = re.compile(r"(?!github\.com|bitbucket\.org)([-\w.:]+/)?[-\w]+/[-\w]+/\w+(//.*)?")
_CREDENTIALS = re.compile(r"://[^/]*:[^/]*@|https?://[^/]*@|[?&](sshkey|\w*(token|secret)\w*)=")


def add_custom_modules(folder: DeploymentFolder, deployment: Deployment) -> list[Finding]:
    """Call this last, when every output exists. Returns the problems with the modules' inputs."""
    modules = deployment.terraform.modules
    if not modules:
        return []
    resolver = _InputResolver(folder, deployment, modules)
    for name, module in modules.items():
        at = ("terraform", "modules", name)
        resolver.findings += _check_module(at, module)
        source = f"./{SUBFOLDER}/{name}" if module.is_local else module.source
        inputs = {k: resolver.value(v, (*at, "inputs", k)) for k, v in module.inputs.items()}
        folder.root.include(Module(_call_name(name), source, inputs, version=module.version))
        folder.files |= {f"{SUBFOLDER}/{name}/{path}": data for path, data in module.files.items()}
    for name, module in modules.items():
        if module.keep:
            folder.keep(folder.root.modules[_call_name(name)])
    folder.defer(lambda: _support_opentofu(folder, modules))
    return [*resolver.findings, *_check_cycles(folder, modules)]


def _support_opentofu(folder: DeploymentFolder, modules: Mapping[str, CustomModule]) -> None:
    from bpgen.terraform.opentofu import add_overrides  # imported late: `diff` does not need it

    add_overrides(folder, {f"{SUBFOLDER}/{name}": module for name, module in modules.items()})


def _call_name(name: str) -> str:
    return f"{SUBFOLDER}_{name}"


class _InputResolver:
    def __init__(
        self, folder: DeploymentFolder, deployment: Deployment, modules: Mapping[str, CustomModule]
    ) -> None:
        self.findings: list[Finding] = []
        self.modules = modules
        attributes = ("name", "project", "region", "zone", "labels")
        self.outputs: dict[str, Any] = {name: getattr(deployment, name) for name in attributes}
        self.outputs |= {name: value for name, (value, _) in folder.root.outputs.items()}

    def value(self, value: Any, at: KeyPath) -> Any:
        if isinstance(value, dict) and any(key.lower().startswith(REFERENCE) for key in value):
            return self.reference(value, at)
        # CDKTF drops null and {}, and rounds integers above 2**53, so pass those as expressions.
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
            message = "a reference must have one key, `$output`, whose value is a name"
            return self.report(at, message, "write it like `{$output: network}`")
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
                fix = _suggest(name, options or [".".join(steps[:depth])])
                message = f"this deployment has no output {quoted(name)}"
                return self.report((*at, REFERENCE), message, fix)
            value = value[step]
        return value

    def module_output(self, name: str, output: str, at: KeyPath) -> Any:
        if name not in self.modules:
            message = f"`terraform.modules` has no `{name}`"
            return self.report(at, message, _suggest(name, list(self.modules)))
        declared = _declared("output", self.modules[name])
        if declared is not None and output not in declared:
            message = f"the module `{name}` has no output `{output}`"
            return self.report(at, message, _suggest(output, declared))
        return Expr(f"module.{_call_name(name)}.{output}")

    def report(self, at: KeyPath, message: str, fix: str) -> None:
        self.findings.append(Finding("unknown-output", at, message, fix))


def _check_module(at: KeyPath, module: CustomModule) -> Iterator[Finding]:
    if module.version and not _REGISTRY_SOURCE.fullmatch(module.source):
        fix = "remove it; pin a git source with `?ref=TAG`"
        message = "only a registry module takes a `version`"
        yield Finding("module-source", (*at, "version"), message, fix)
    if _CREDENTIALS.search(module.source):
        message = "the source contains a credential, which would be written into the deployment"
        yield Finding("module-source", at, message, "remove it, and use a git credential helper")
    declared = _declared("variable", module)
    for key in module.inputs:
        if key in _META_ARGUMENTS or not re.fullmatch(_NAME, key):
            message = f"{quoted(key)} is not a valid variable name"
            fix = "for meta-arguments, call the module from a .tf file in the deployment folder"
        elif declared is not None and key not in declared:
            message, fix = f"the module has no variable {quoted(key)}", _suggest(key, declared)
        else:
            continue
        yield Finding("module-input", (*at, "inputs", key), message, fix, on_key=True)


def _declared(block: str, module: CustomModule) -> list[str] | None:
    """The names of a module's variables or outputs. None if it is remote or cannot be parsed."""
    top_level = {path: data for path, data in module.files.items() if "/" not in path}
    names = hcl.block_names(block, top_level) if top_level else None
    return None if names is None else sorted(names)


def _check_cycles(
    folder: DeploymentFolder, modules: Mapping[str, CustomModule]
) -> Iterator[Finding]:
    calls = {_call_name(name): name for name in modules}
    needs = {
        name: sorted(calls[other] for other in folder.root.modules[call].needs & calls.keys())
        for call, name in calls.items()
    }
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        loop = error.args[1]
        message = f"the modules depend on each other in a cycle: {' -> '.join(loop)}"
        at = ("terraform", "modules", loop[0], "inputs")
        yield Finding("module-input", at, message, "remove one of the references")


def _suggest(word: str, options: list[str]) -> str:
    if meant := closest(word, options):
        return f"did you mean `{meant}`?"
    return f"choose from: {', '.join(options)}" if options else "it declares none"
