"""The operating system images that a blueprint names."""

import re
from collections.abc import Iterator

from bpgen.catalog import Machine
from bpgen.catalog.orchestrators import COMPUTE_ENGINE
from bpgen.deployment import Deployment, Pool
from bpgen.deployment.images import Image, systems
from bpgen.deployment.slurm import SlurmCluster
from bpgen.diagnostics import KeyPath
from bpgen.rules.registry import Problem, Problems, each_pool, rule
from bpgen.wording import join_or

_DRIVER = re.compile(r"(?:nvidia|driver|(?<![a-z0-9])r)-?([4-9]\d[05])(?![a-z0-9])")
_ARCHITECTURES = {"arm64": r"arm64|aarch64", "x86_64": r"amd64|x86"}


@rule("image-not-offered", only=COMPUTE_ENGINE)
@each_pool
def image_not_offered(deployment: Deployment, pool: Pool) -> Problems:
    """Each machine has public images of only some operating systems."""
    word, offered = pool.spec.image, systems(pool.machine)
    if isinstance(word, str) and offered and not pool.system:
        message = f"{pool.machine.title} has no `{word}` image under {deployment.orchestrator}"
        yield Problem(pool.at("image"), message, f"remove it, or use {join_or(offered)}")


def _custom_images(deployment: Deployment) -> Iterator[tuple[KeyPath, Machine, Image]]:
    for pool in deployment.pools:
        if pool.custom_image:
            yield pool.at("image"), pool.machine, pool.custom_image
    if isinstance(deployment.cluster, SlurmCluster):
        for host in deployment.cluster.hosts:
            if host.image and host.image_is_stated:
                yield ("slurm", host.role, "image"), host.machine, host.image


@rule("image-form")
def image_form(deployment: Deployment) -> Problems:
    """A custom image is one family or one exact image."""
    for path, _, image in _custom_images(deployment):
        if bool(image.family) == bool(image.name):
            message = "a custom image needs either `family` or `name`"
            yield Problem(path, message, "give exactly one of the two")


@rule("image-architecture", waivable=True, only=COMPUTE_ENGINE)
def image_architecture(deployment: Deployment) -> Problems:
    """An image will not boot if its name says that it is for another CPU architecture."""
    for path, machine, image in _custom_images(deployment):
        name = image.name or image.family or ""
        named = [arch for arch, words in _ARCHITECTURES.items() if re.search(words, name)]
        if named and machine.arch not in named:
            message = (
                f"`{name}` looks like an {named[0]} image, but {machine.name} is {machine.arch}"
            )
            yield Problem(path, message, f"use an {machine.arch} image")


@rule("image-driver", warns=True)
def image_driver(deployment: Deployment) -> Problems:
    """The image's name mentions an NVIDIA driver that is older than Google supports on that GPU."""
    for path, machine, image in _custom_images(deployment):
        name, oldest = image.name or image.family or "", machine.oldest_driver
        if oldest and (named := _DRIVER.search(name)) and int(named[1]) < oldest:
            message = (
                f"`{name}` looks like an image with driver {named[1]}, and Google supports "
                f"{machine.title} only on {oldest} or later; its GPUs may not be found"
            )
            yield Problem(path, message, f"use an image with driver {oldest} or later")
