"""Reads the files that are not blueprints: bpgen.yaml, bpgen.lock and policies."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import BaseModel

from bpgen.blueprint import schema as schemas
from bpgen.blueprint.parse import parse
from bpgen.diagnostics import BlueprintError, Diagnostic, Finding, KeyPath
from bpgen.source import Document, Node, text, yaml
from bpgen.source.libraries.secrets import masked
from bpgen.source.merge import normalize_key

Model = TypeVar("Model", bound=BaseModel, covariant=True)


@dataclass(frozen=True)
class Settings(Generic[Model]):
    file: Path
    model: Model
    document: Document

    def problem(self, code: str, path: KeyPath, message: str, fix: str) -> Diagnostic:
        return self.document.diagnose(Finding(code, path, message, fix))


def read_masked(file: Path) -> Node:
    """Credentials are blotted out before parsing, so no message or excerpt can show one."""
    name = str(file)
    content = text.decode(text.read_bytes(file, name), name)
    shown = masked(content)
    root = yaml.parse(shown, name)
    if shown != content:  # a policy's pattern can look like a URL with a secret
        restored = _restored(root, yaml.parse(content, name)).entries
        kept = {
            key: node for key, node in root.entries.items() if normalize_key(key) == "libraries"
        }
        root = replace(root, value={**restored, **kept}) if restored else root
    return replace(root, value={}) if root.value is None else root


def _restored(shown: Node, real: Node) -> Node:
    """The real values, at the places whose excerpts are masked."""
    if isinstance(shown.value, dict) and isinstance(real.value, dict):
        pairs = zip(shown.value.values(), real.value.items(), strict=False)
        return replace(shown, value={key: _restored(old, new) for old, (key, new) in pairs})
    if isinstance(shown.value, list) and isinstance(real.value, list):
        return replace(shown, value=list(map(_restored, shown.value, real.value)))
    return replace(shown, value=real.value, text=real.text)


def checked(file: Path, root: Node, model: type[Model], schema: str) -> Settings[Model]:
    parsed = parse(Document(root, merged=root), model, schemas.load(schema))
    if parsed.findings or parsed.model is None:
        raise BlueprintError(*map(parsed.document.diagnose, parsed.findings))
    return Settings(file, parsed.model, parsed.document)
