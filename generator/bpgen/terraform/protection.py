"""`deletion_protection`, enforced while Terraform is still planning."""

from bpgen.terraform.context import BuildContext


def add_protection(context: BuildContext) -> None:
    """Guards every module that a teardown would destroy.

    A provider's own protection acts only when Terraform reaches that resource, and by then a
    destroy has removed the pools. The guard depends on every module, so destroying any of them
    includes the guard, which fails the plan. Removing a pool from the blueprint still works.
    """
    if context.deployment.deletion_protection:
        modules = context.root.modules
        guarded = [module for name, module in modules.items() if name not in context.folder.kept]
        context.root.add(
            "protection", "destroy-guard", depends_on=guarded, name=context.deployment.name
        )
