"""Gives the user's own modules the root's providers under OpenTofu too.

OpenTofu reads `hashicorp/google` as a provider of its own registry. That is not the root's, so it
would get no version limit and no project. Terraform ignores the files that are written here.
"""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from bpgen import hcl
from bpgen.deployment.terraform import CustomModule
from bpgen.terraform.folder import DeploymentFolder
from bpgen.terraform.root import Provider, provider_source, to_json

OVERRIDE_FILE = "bpgen_override.tofu.json"
_HEADER = "Written by bpgen, so that OpenTofu gives custom modules the root's provider settings."


def add_overrides(folder: DeploymentFolder, modules: Mapping[str, CustomModule]) -> None:
    """`modules` is by the path of each one's copy."""
    providers = folder.root.providers
    is_all_local = all(module.is_local for module in modules.values())
    for path, files in _module_folders(modules).items():
        bodies = [None if n.endswith(".json") else hcl.try_load(data) for n, data in files.items()]
        parsed = [body for body in bodies if body is not None]
        if len(parsed) < len(bodies):
            is_all_local = False
            continue
        is_all_local &= all(source.startswith(".") for source in _called_sources(parsed))
        text = b"".join(files.values())
        mentioned = [name for name in providers if name.encode() in text]
        if required := _in_full(_required_providers(parsed), mentioned):
            folder.files[f"{path}/{OVERRIDE_FILE}"] = _override(required)
    if not is_all_local:
        folder.files[OVERRIDE_FILE] = _second_google(providers["google"])


def _module_folders(modules: Mapping[str, CustomModule]) -> Mapping[str, Mapping[str, bytes]]:
    """The Terraform files of each folder, since a module can have modules inside it."""
    folders: dict[str, dict[str, bytes]] = defaultdict(dict)
    for copy, module in modules.items():
        for path, data in module.files.items():
            if path.endswith((".tf", ".tf.json", ".tofu", ".tofu.json")):
                parent, name = posixpath.split(f"{copy}/{path}")
                folders[parent][name] = data
    return folders


def _blocks(body: Any, name: str) -> list[hcl.Body]:
    found = body.get(name)
    return [block for block in found if isinstance(block, dict)] if isinstance(found, list) else []


def _called_sources(bodies: list[hcl.Body]) -> Iterator[str]:
    for body in bodies:
        for labelled in _blocks(body, "module"):
            calls = (call for call in labelled.values() if isinstance(call, dict))
            yield from (_plain(call.get("source")) for call in calls)


def _required_providers(bodies: list[hcl.Body]) -> dict[str, dict[str, Any]]:
    required: dict[str, dict[str, Any]] = {}
    for settings in (block for body in bodies for block in _blocks(body, "terraform")):
        for block in _blocks(settings, "required_providers"):
            for name, entry in block.items():
                if isinstance(entry, str):  # the old form, which is only a version
                    required[name] = {"version": _plain(entry)}
                elif isinstance(entry, dict):
                    required[name] = {
                        _plain(key): list(map(_plain, v)) if isinstance(v, list) else _plain(v)
                        for key, v in entry.items()
                    }
    return required


def _plain(value: object) -> str:
    """A string without python-hcl2's quotes, or a reference without its `${}`."""
    return re.sub(r'^(?:"|\$\{)|["}]$', "", str(value))


def _in_full(required: Mapping[str, dict[str, Any]], names: Collection[str]) -> dict[str, Any]:
    """The entries for those providers, stated or implied, with the registry added to the source."""
    entries = {}
    for name in names:
        short = f"hashicorp/{name}"
        stated = {
            local_name: entry
            for local_name, entry in required.items()
            if entry.get("source", f"hashicorp/{local_name}") == short
        }
        implied: dict[str, dict[str, Any]] = {} if name in required else {name: {}}
        for local_name, entry in (stated or implied).items():
            entries[local_name] = {**entry, "source": provider_source(name)}
    return entries


def _second_google(google: Provider) -> bytes:
    """For a module that bpgen cannot change, pins and configures the provider that it will get."""
    name, source = "google-opentofu", "registry.opentofu.org/hashicorp/google"
    required = {name: {"source": source, "version": google.version}}
    return _override(required, provider={name: to_json(google.configurations)})


def _override(required: Mapping[str, Any], **blocks: Any) -> bytes:
    config = {"//": _HEADER, "terraform": {"required_providers": required}, **blocks}
    return json.dumps(config, indent=2, sort_keys=True).encode() + b"\n"
