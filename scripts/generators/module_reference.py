"""Each module's README.md and their index, from the modules' own declarations and examples."""

import json
from pathlib import Path
from typing import Any

import hcl2

from bpgen.resources import bundled
from scripts.pages import page, table

_INTRO = (
    "The Terraform modules that deployment folders call. Each can also be used alone, with "
    "Terraform or OpenTofu: copy its folder into your configuration. Its README has an example, "
    "the variables and the outputs."
)
_LIMITS = (
    "A module sends Google the values that it is given, and checks only their form. What depends "
    "on the hardware, such as a machine's NICs or the sizes that a file system is sold in, is "
    "checked by `bpgen validate` and not by the modules."
)
_PLANNED = "The tests plan this example offline, with the real provider."
_PLANNED_IN_PART = {
    "destroy-guard": "The tests plan this example offline.",
    "future-reservation": (
        "The tests do not plan this example, because they have no `google-beta` provider. They "
        "check its inputs against the variables, and the resource's arguments against the API."
    ),
    "gke-chart": f"{_PLANNED} A local stand-in replaces the published chart.",
}
_PLAIN = hcl2.SerializationOptions(
    strip_string_quotes=True, explicit_blocks=False, with_comments=False
)


def files() -> dict[str, str]:
    modules = sorted(path.parent for path in bundled("modules").glob("*/main.tf"))
    rows = [
        [f"[{module.name}](../../modules/{module.name}/README.md)", _first_sentence(module)]
        for module in modules
    ]
    index = page("Module reference", _INTRO, _LIMITS, table(["Module", "What it makes"], rows))
    readmes = {f"modules/{module.name}/README.md": _readme(module) for module in modules}
    return {"docs/reference/modules.md": index, **readmes}


def read_hcl(*files: Path) -> dict[str, Any]:
    """The files' blocks as plain data. An expression is a string, `${...}`."""
    text = "\n".join(file.read_text(encoding="utf-8") for file in files)
    return hcl2.loads(text, serialization_options=_PLAIN)


def by_label(parsed: dict[str, Any], kind: str) -> dict[str, Any]:
    return {label: body for block in parsed.get(kind, []) for label, body in block.items()}


def _readme(module: Path) -> str:
    parsed = read_hcl(*sorted(module.glob("*.tf")))
    example = (module / "example/main.tf").read_text(encoding="utf-8")
    outputs = [[f"`{k}`", body["description"]] for k, body in by_label(parsed, "output").items()]
    return page(
        module.name,
        _summary(module),
        _requirements(parsed),
        "## Example",
        _code(example.replace('"../../', '"./modules/')),
        _PLANNED_IN_PART.get(module.name, _PLANNED),
        *_variables(by_label(parsed, "variable")),
        "## Outputs",
        table(["Name", "Description"], outputs),
    )


def _summary(module: Path) -> str:
    """The comment that opens main.tf."""
    comment = (module / "main.tf").read_text(encoding="utf-8").partition("\n\n")[0]
    return " ".join(line.removeprefix("# ") for line in comment.splitlines())


def _first_sentence(module: Path) -> str:
    return _summary(module).partition(". ")[0].removesuffix(".")


def _requirements(parsed: dict[str, Any]) -> str:
    (settings,) = parsed["terraform"]
    providers = by_label(settings, "required_providers")
    needs = [f"Terraform or OpenTofu `{settings['required_version']}`"]
    needs += [f"provider `{name} {body['version']}`" for name, body in providers.items()]
    types = sorted({f"`{kind}`" for kind in by_label(parsed, "resource")})
    return f"- Needs: {', '.join(needs)}\n- Creates: {', '.join(types)}"


def _variables(variables: dict[str, Any]) -> list[str]:
    """A table, then the object types that are too long for it, then the validation messages."""
    rows, objects = [], []
    for name, body in sorted(variables.items(), key=lambda entry: "default" in entry[1]):
        kind = body["type"].removeprefix("${").removesuffix("}")
        cell = f"`{kind}`"
        if "object(" in kind:
            cell = f"[`{kind.partition('({')[0].replace('(', ' of ')}`](#{name})"
            objects += [f"### {name}", _code(hcl2.dumps({"type": body["type"]}))]
        optional = "default" in body
        default = f"`{json.dumps(body['default'])}`" if optional else ""
        rows.append([f"`{name}`", cell, default, "" if optional else "yes", body["description"]])
    checks = "\n".join(
        f"- {rule['error_message']}"
        for body in variables.values()
        for rule in body.get("validation", [])
    )
    return [
        "## Variables",
        table(["Name", "Type", "Default", "Required", "Description"], rows),
        *objects,
        *(["## Validation", checks] if checks else []),
    ]


def _code(text: str) -> str:
    return f"```hcl\n{text.strip()}\n```"
