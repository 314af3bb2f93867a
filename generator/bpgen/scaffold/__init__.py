"""Writes a first blueprint from a few answers, for `bpgen init`."""

import tempfile
from pathlib import Path

from bpgen import pipeline
from bpgen.blueprint import schema
from bpgen.diagnostics import Diagnostic, dotted
from bpgen.scaffold.starter import KEYS, SCHEMA_FILE, Answers, starter

__all__ = ["KEYS", "Answers", "create", "find_errors"]


def find_errors(answers: Answers) -> list[tuple[str | None, Diagnostic]]:
    """Checks a draft blueprint. Returns each error with the key of its answer, if it has one."""
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder) / "draft.yaml"
        draft.write_text(starter(answers), encoding="utf-8")
        diagnostics = pipeline.check(draft).diagnostics
    answer_at = {dotted(path): key for key, (path, _) in KEYS.items()}
    return [(answer_at.get(d.path), d) for d in diagnostics if d.severity == "error"]


def create(path: Path, answers: Answers) -> None:
    """Writes the blueprint, and the schema for editors beside it. Never overwrites a blueprint."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8", newline="\n") as file:
        file.write(starter(answers))
    path.with_name(SCHEMA_FILE).write_text(schema.text("blueprint"), encoding="utf-8")
