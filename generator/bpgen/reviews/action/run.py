"""The inputs and results of one run of the Action."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from bpgen.annotations.github import to_github
from bpgen.diagnostics import Diagnostic
from bpgen.reviews.model import Report


@dataclass
class Run:
    # Inputs arrive as environment variables, so that no shell ever interprets them.
    environment: Mapping[str, str]
    report: Report | None = None
    problems: list[str] = field(default_factory=list)
    exit_code: int = 0
    annotations: list[Diagnostic] = field(default_factory=list)

    def input(self, name: str) -> str:
        return self.environment.get(f"INPUT_{name.upper()}", "").strip()

    def input_lines(self, name: str) -> list[str]:
        return [line.strip() for line in self.input(name).splitlines() if line.strip()]

    def annotate(self, diagnostic: Diagnostic) -> None:
        if diagnostic not in self.annotations:
            self.annotations.append(diagnostic)
            print(to_github(diagnostic))

    def fail(self, exit_code: int, *problems: str) -> None:
        """Keeps the lowest non-zero code, so that a failure (1) outranks a tripped gate (3)."""
        self.exit_code = min(self.exit_code or exit_code, exit_code)
        self.problems += problems
