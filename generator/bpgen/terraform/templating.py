"""Templates for the scripts, configuration and Markdown that go into a deployment folder."""

from typing import Any


def fill(template: str, /, **values: Any) -> str:
    """`template` is a path below bpgen/terraform/."""
    from bpgen.terraform.jinja import environment  # imported late: `diff` often needs no template

    return environment().get_template(template).render(values)
