"""Reads the Kubernetes YAML and Helm values that a blueprint carries as text."""

from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from bpgen.units import BadValueError


def documents(text: str) -> list[dict[str, Any]]:
    """Each document that is not empty. Raises `BadValueError` unless all are mappings."""
    yaml = YAML(typ="safe", pure=True)
    yaml.allow_duplicate_keys = True  # Kubernetes allows them, and vendors' manifests have some
    try:
        found = [document for document in yaml.load_all(text) if document is not None]
    except (YAMLError, ValueError, TypeError, LookupError, AssertionError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" (its line {mark.line + 1})" if mark else ""
        raise BadValueError(f"is not YAML{where}", "paste it whole, indented below `|`") from None
    if not found or not all(isinstance(document, dict) for document in found):
        raise BadValueError("holds no YAML mapping", "paste the text below `|`, not a path or URL")
    return found


def objects(text: str) -> list[dict[str, Any]]:
    found = documents(text)
    for number, document in enumerate(found, 1):
        metadata = document.get("metadata")
        name = metadata.get("name") if isinstance(metadata, dict) else None
        if not all(
            isinstance(v, str) for v in (document.get("apiVersion"), document.get("kind"), name)
        ):
            fix = "give each document `apiVersion`, `kind` and `metadata.name`"
            raise BadValueError(f"has no Kubernetes object in document {number}", fix)
    return found


def undeclared_namespace(text: str) -> str | None:
    """The first namespace that a manifest uses but does not create."""
    found = objects(text)
    declared = {each["metadata"]["name"] for each in found if each["kind"] == "Namespace"}
    used = (each["metadata"].get("namespace") for each in found)
    return next((name for name in used if isinstance(name, str) and name not in declared), None)
