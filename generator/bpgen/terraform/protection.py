"""`deletion_protection` and `keep`, enforced while Terraform is still planning.

A provider's own protection acts only when the apply reaches that resource. By then the pools
that depend on it are gone.
"""

import json

from bpgen.deployment.protections import Protection
from bpgen.diagnostics import dotted
from bpgen.terraform.context import BuildContext

GUARD = "guard"


def add_protection(context: BuildContext) -> None:
    _add_destroy_guard(context)
    _add_change_guard(context)


def _add_destroy_guard(context: BuildContext) -> None:
    """It depends on every module of a teardown, so destroying any of them includes it."""
    if context.deployment.deletion_protection:
        modules, name = context.root.modules, context.deployment.name
        guarded = [module for key, module in modules.items() if key not in context.folder.kept]
        context.root.add("protection", "destroy-guard", depends_on=guarded, name=name)


def _add_change_guard(context: BuildContext) -> None:
    protections = context.deployment.protections
    lifted = {f"{p.subject} {p.revision}": p for p in protections if not p.is_on}
    guard = context.root.add(
        GUARD,
        "change-guard",
        protected={p.subject: _entry(p) for p in protections if p.is_on},
        unprotected={key: _entry(protection) for key, protection in lifted.items()},
    )
    for key, protection in lifted.items():
        context.root.moved[_record("protected", protection.subject)] = _record("unprotected", key)
    if context.folder.kept:
        context.folder.keep(guard)


def _entry(protection: Protection) -> dict[str, object]:
    lifted_by = f"{dotted(protection.key)}: false"
    return {
        "title": f"`{protection.subject}`",
        "lifted_by": lifted_by,
        "settings": protection.settings,
    }


def _record(resource: str, key: str) -> str:
    return f"module.{GUARD}.terraform_data.{resource}[{json.dumps(key)}]"
