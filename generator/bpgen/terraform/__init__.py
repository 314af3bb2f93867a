"""A `Deployment` in, files out. Only `synth` needs Node."""

from bpgen.terraform.build import compose, compose_terraform
from bpgen.terraform.files import Rendered, render, render_all

__all__ = ["Rendered", "compose", "compose_terraform", "render", "render_all"]
