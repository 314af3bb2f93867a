"""Boot scripts are the same for every cluster. What differs reaches them as instance metadata."""

from collections.abc import Mapping
from pathlib import Path

from bpgen.terraform.context import BuildContext
from bpgen.terraform.root import Expr, file
from bpgen.terraform.storage import Store

Metadata = Mapping[str, Expr | str | None]

_BUILDERS = Path(__file__).parents[1]
# The parts that an image build needs too, and those that only a booting VM does.
SHARED = tuple(f"compute/scripts/{name}.sh" for name in ("base", "packages", "gpudirect-packages"))
_HOST = ("compute/scripts/gpudirect.sh", "compute/scripts/host.sh")


def script(*parts: str) -> str:
    """One program from its parts, given as paths below bpgen/terraform/."""
    bodies = ((_BUILDERS / part).read_text(encoding="utf-8") for part in parts)
    return "#!/bin/bash\n" + "\n".join(body.removeprefix("#!/bin/bash\n") for body in bodies)


def boot_metadata(context: BuildContext, name: str, *parts: str) -> Metadata:
    """Writes scripts/NAME.sh, and gives the metadata that every VM booting from it needs."""
    path = f"scripts/{name}.sh"
    context.folder.write(path, script(*SHARED, *_HOST, *parts))
    return {
        "startup-script": file(path),
        "enable-oslogin": "TRUE",
        "bpgen-mounts": _mounts(context),
    }


def _mounts(context: BuildContext) -> Expr | None:
    lines = "\\n".join(map(_mount, context.stores))
    return Expr(f'"{lines}"') if lines else None


def _mount(store: Store) -> str:
    """A line of a Terraform template. The blueprint's patterns keep every part of it plain."""
    volume = store.volume
    where = store.address or store.id
    source = f"${{{where.code}}}" if isinstance(where, Expr) else where
    owner = "existing" if volume.existing else "new"
    return f"{volume.type} {volume.mount} {owner} {source} {volume.share or ''}".rstrip()
