"""`deletion_protection`, enforced while Terraform is still planning."""

from bpgen.terraform.context import BuildContext


def add_protection(context: BuildContext) -> None:
    """Guards every module that teardown would take.

    A provider's own protection acts when its resource's turn comes, by which time a destroy has
    removed the pools. The guard depends on them all, so any destroy of one includes the guard and
    fails at once. Removing a pool from the blueprint is an ordinary edit, and still works.
    """
    if context.deployment.blueprint.deletion_protection:
        modules = context.root.modules
        guarded = [module for name, module in modules.items() if name not in context.folder.kept]
        context.root.add(
            "protection", "destroy-guard", depends_on=guarded, name=context.deployment.name
        )
