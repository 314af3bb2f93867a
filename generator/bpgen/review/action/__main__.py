"""Inputs arrive as environment variables, so that none is ever read by a shell."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click

from bpgen import pipeline
from bpgen.annotations.github import workflow_command
from bpgen.diagnostics import BpgenError
from bpgen.exits import FAILURE, GATE_TRIPPED
from bpgen.review import blueprints, gate, plans
from bpgen.review.action.base import base_of, fetch
from bpgen.review.action.comment import GitHubError, PullRequest
from bpgen.review.formats.markdown import COMMENT_BYTES, escape, to_markdown
from bpgen.review.formats.text import to_text
from bpgen.review.model import Impact, Report

_SUMMARY_BYTES = 1_000_000  # GitHub takes 1 MiB from a step
_MAX_PROBLEMS = 10


@dataclass
class Run:
    environment: Mapping[str, str]
    report: Report | None = None
    problems: list[str] = field(default_factory=list)
    status: int = 0

    def input(self, name: str) -> str:
        return self.environment.get(f"INPUT_{name.upper()}", "").strip()

    def lines(self, name: str) -> list[str]:
        return [line.strip() for line in self.input(name).splitlines() if line.strip()]

    def fail(self, status: int, *problems: str) -> None:
        self.status = min(self.status or status, status)
        self.problems += problems


def main(environment: Mapping[str, str]) -> int:
    run = Run(environment)
    event_file = environment.get("GITHUB_EVENT_PATH")
    event = json.loads(Path(event_file).read_text(encoding="utf-8")) if event_file else {}
    pull_request = event.get("pull_request") or {}
    try:
        if _blueprints_are_valid(run):
            _review(run, pull_request)
    except (BpgenError, OSError) as error:
        run.fail(FAILURE, *str(error).splitlines())

    commit = pull_request.get("head", {}).get("sha") or environment.get("GITHUB_SHA", "")
    _append(run, "GITHUB_STEP_SUMMARY", _page(run, commit, _SUMMARY_BYTES))
    _append(run, "GITHUB_OUTPUT", f"impact={run.report.impact if run.report else 'unknown'}")
    if pull_request and run.input("comment") != "false":
        _comment(run, pull_request, _page(run, commit, COMMENT_BYTES))
    for problem in run.problems:
        print(workflow_command("error", problem))
    return run.status


def _blueprints_are_valid(run: Run) -> bool:
    paths = run.lines("paths")
    if not paths:
        if not run.input("plan"):
            raise BpgenError("Give the action `paths`, `plan` or both.")
        return True
    arguments = [*(["--policy", run.input("policy")] if run.input("policy") else []), "--", *paths]
    validation = _bpgen(run, "validate", "--format", "github", *arguments)
    print(validation.stdout, end="")
    if validation.returncode:
        said = validation.stderr.strip().splitlines()[-1:]
        run.fail(FAILURE, "The blueprints are not valid. See the annotations on the files.", *said)
        return False
    if run.input("check_render") != "false":
        output = ["--output", run.input("output")] if run.input("output") else []
        check = _bpgen(run, "render", "--check", *output, *arguments)
        if check.returncode == GATE_TRIPPED:
            stale = [line[:-1] for line in check.stdout.splitlines() if line.endswith("date:")]
            run.fail(GATE_TRIPPED, *(f"{line}; run bpgen render and commit it." for line in stale))
        elif check.returncode:
            run.fail(FAILURE, "Rendering failed.", *check.stderr.strip().splitlines()[-1:])
    return True


def _review(run: Run, pull_request: Mapping[str, Any]) -> None:
    if (level := run.input("fail_on")) not in ("", *gate.LEVELS):
        raise BpgenError(f"`fail-on` is one of {', '.join(gate.LEVELS)}, or empty.")
    if plan := run.input("plan"):
        report = plans.review(Path(plan).read_bytes(), plan)
    elif base := run.input("base") or (base_of(pull_request) if pull_request else None):
        fetch(base)
        paths = [Path(path) for path in run.lines("paths")]
        report = blueprints.diff_since(base, paths, pipeline.Options())
    else:
        return
    run.report, complaints = gate.acknowledge(report, run.lines("acknowledge"))
    for line in to_text(run.report).splitlines():
        click.echo(f"| {line}")  # so that no line of it can pass for a workflow command
    for complaint in complaints:
        print(workflow_command("warning", f"Not acknowledged: {complaint}"))
    if level and (refusal := gate.refusal(run.report, Impact.named(level))):
        run.fail(GATE_TRIPPED, refusal)


def _page(run: Run, commit: str, budget: int) -> str:
    name = run.input("name")
    parts = [f"### bpgen{f': {escape(name)}' if name else ''}\n"]
    if run.problems:
        more = len(run.problems) - _MAX_PROBLEMS
        shown = [*run.problems[:_MAX_PROBLEMS], *[f"And {more} more."] * (more > 0)]
        parts.append("".join(f"- :x: {escape(problem)}\n" for problem in shown))
    how = "Reviewed from the plan" if run.input("plan") else "Predicted from the blueprints"
    footer = f"<sub>{how if run.report else 'Not reviewed'} at {commit}.</sub>\n"
    if run.report:
        parts.append(to_markdown(run.report, budget - len("\n".join([*parts, footer]).encode())))
    return "\n".join([*parts, footer])


def _comment(run: Run, pull_request: Mapping[str, Any], text: str) -> None:
    api, repository = run.environment["GITHUB_API_URL"], run.environment["GITHUB_REPOSITORY"]
    target = PullRequest(api, repository, pull_request["number"], run.input("token"))
    nothing_to_say = not (
        run.problems or (run.report and (run.report.changes or run.report.plan_notes))
    )
    try:
        print(f"Comment {target.post(run.input('name'), text, only_update=nothing_to_say)}.")
    except GitHubError as error:
        # A fork's token can only read. The verdict stands either way.
        print(workflow_command("warning", f"No comment was posted: {error}. See the job summary."))


def _bpgen(run: Run, *arguments: str) -> subprocess.CompletedProcess[str]:
    # -P keeps the pull request's own files from being imported.
    command = [sys.executable, "-P", "-m", "bpgen", *arguments]
    environment = {key: value for key, value in run.environment.items() if key != "INPUT_TOKEN"}
    return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")


def _append(run: Run, variable: str, text: str) -> None:
    if path := run.environment.get(variable):
        with Path(path).open("a", encoding="utf-8") as file:
            print(text, file=file)


if __name__ == "__main__":
    sys.exit(main(os.environ))
