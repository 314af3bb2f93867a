"""docs/reference/errors.md, from codes.toml."""

import tomllib
from pathlib import Path

from scripts.pages import page, table

_INTRO = (
    "Errors that do not come from a [rule](rules.md). They cannot be waived. Each one is reported "
    "with its line and a fix."
)


def codes() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("codes.toml").read_text(encoding="utf-8"))


def files() -> dict[str, str]:
    sections = (
        f"## {title}\n\n" + table(["Code", "Means"], ([f"`{c}`", says] for c, says in rows.items()))
        for title, rows in codes().items()
    )
    return {"docs/reference/errors.md": page("Error reference", _INTRO, *sections)}
