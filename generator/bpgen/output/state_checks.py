"""Keeps a render from stranding Terraform state, or from pairing it with another deployment."""

import os
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from bpgen.deployment import Deployment
from bpgen.deployment.terraform import REQUESTS_FOLDER, RemoteState
from bpgen.diagnostics import BpgenError
from bpgen.output import history
from bpgen.output.search import FolderSearch
from bpgen.output.state import (
    STATE_FILE,
    Destination,
    LocalState,
    local_states,
    rendered_destination,
)


class StateProblem(NamedTuple):
    message: str
    stops: bool = False  # otherwise it is a warning


@dataclass(frozen=True)
class StateChecks:
    is_default_output: bool = False
    reuse_state: bool = False
    search: FolderSearch = field(default_factory=FolderSearch)

    def problems(self, deployment: Deployment, folder: Path) -> list[StateProblem]:
        """Call this before writing: it compares the deployment with what the folder has now."""
        clash = _clash(deployment, folder)
        if clash and not self.reuse_state:
            return [StateProblem(_refusal(clash, folder), stops=True)]
        found = [*self._left_behind(deployment, folder), *self._moved_backends(deployment, folder)]
        if clash:
            found.append(StateProblem(f"{clash}. The next apply replaces what that state holds."))
        elif (other := _other_blueprint(deployment, folder)) and local_states(folder):
            message = f"{folder} holds local state, and was last rendered from {_shown(other)}"
            found.append(StateProblem(f"{message}. The next apply changes that deployment."))
        return found

    def require(self, deployment: Deployment, folder: Path) -> list[str]:
        """Raises if the folder must not be written, and otherwise returns the warnings."""
        problems = self.problems(deployment, folder)
        if reasons := [problem.message for problem in problems if problem.stops]:
            raise BpgenError("\n".join(reasons))
        return [problem.message for problem in problems]

    def _moved_backends(self, deployment: Deployment, folder: Path) -> Iterator[StateProblem]:
        for subfolder, backend in _backends(deployment).items():
            root = folder / subfolder
            old = rendered_destination(root)
            other = None
            if backend and not (old and old.backend == backend):
                users = self.search.roots_with_state(backend, folder.parent)
                other = next((user for user in users if user != root), None)
            if backend and other:
                yield StateProblem(
                    f"{root} now keeps state in {_url(backend)}, as {other} did. An apply here "
                    "replaces that deployment. Unless this is a rename, set another "
                    "`terraform.state.prefix`."
                )
            elif message := _migration(root, old, _destination(deployment, backend)):
                yield StateProblem(message)

    def _left_behind(self, deployment: Deployment, folder: Path) -> Iterator[StateProblem]:
        bare = [root for root in _backends(deployment) if not local_states(folder / root)]
        if deployment.source is None or not bare:
            return
        is_new = not os.path.lexists(folder)
        for earlier in self.search.earlier_folders(deployment.source, deployment.name):
            states = [state for root in bare for state in local_states(earlier / root)]
            if states and deployment.project in _projects(states, earlier):
                # `-o` is also how people render a copy to look at, so it only warns.
                stops = is_new and self.is_default_output
                yield StateProblem(_how_to_move(states, earlier, folder, stops), stops)
        for earlier in history.folders_of(deployment.source) if is_new else ():
            if earlier.name != deployment.name and local_states(earlier):
                yield StateProblem(
                    f"This blueprint was also rendered as `{earlier.name}`, whose state is in "
                    f"{_shown(earlier)}. That deployment runs until you destroy it there."
                )


def _backends(deployment: Deployment) -> dict[str, RemoteState | None]:
    """By the subfolder of each Terraform root."""
    state = deployment.terraform.state
    if not deployment.requests:
        return {".": state}
    return {".": state, REQUESTS_FOLDER: state and state.of_requests}


def _destination(deployment: Deployment, backend: RemoteState | None) -> Destination:
    return Destination(deployment.project, deployment.region, backend)


def _projects(states: Sequence[LocalState], folder: Path) -> set[str]:
    """Trusts the state over the root beside it, which an earlier render may have replaced."""
    if stated := {state.project for state in states if state.project}:
        return stated
    rendered = rendered_destination(folder)
    return {rendered.project} if rendered else set()


def _clash(deployment: Deployment, folder: Path) -> str | None:
    """Says whose local state the folder holds, if it is not this deployment's."""
    if not (states := local_states(folder)):
        return None
    for state in states:
        if others := _projects([state], folder) - {deployment.project}:
            return (
                f"{state.file} holds a deployment in project `{others.pop()}`, "
                f"and this blueprint is for `{deployment.project}`"
            )
    # In one file, a new region or backend is an edit. In a second file, it is a second deployment.
    other, rendered = _other_blueprint(deployment, folder), rendered_destination(folder)
    wanted = _destination(deployment, deployment.terraform.state)
    if other and rendered and rendered != wanted:
        differs = "region" if rendered.region != wanted.region else "`terraform.state`"
        return (
            f"{states[0].file} holds the deployment of {_shown(other)}, "
            f"which has the same name and another {differs}"
        )
    return None


def _other_blueprint(deployment: Deployment, folder: Path) -> Path | None:
    last, source = history.blueprint_of(folder), deployment.source
    return last if source and source.is_file() and last != source.resolve() else None


def _refusal(clash: str, folder: Path) -> str:
    return (
        f"{clash}, so {folder} was left as it was.\n"
        "To run both, give this one another `name`, or another folder with -o.\n"
        "To replace the old one, tear it down first, or render with --reuse-state."
    )


def _how_to_move(states: Sequence[LocalState], earlier: Path, folder: Path, whole: bool) -> str:
    old = _shown(earlier)
    lines = [
        f"The state of this deployment is in {old}, so an apply in {folder} would start again "
        f"from nothing. Render with `{_command('-o', old.parent)}`, or move "
        + ("the folder and render again:" if whole else "the state, and any .tf file of your own:")
    ]
    files = [state.file.relative_to(earlier) for state in states]
    moves = [(old, folder)] if whole else [(old / file, folder / file) for file in files]
    for origin, target in moves:
        make, move = _command("mkdir", "-p", target.parent), _command("mv", origin, target)
        lines.append(f"  {make} && {move}")
    return "\n".join(lines)


def _migration(root: Path, old: Destination | None, new: Destination) -> str | None:
    init = _command("terraform", f"-chdir={root}", "init")
    if new.backend and (states := local_states(root)):
        files = ", ".join(str(state.file) for state in states)
        return (
            f"State now goes to {_url(new.backend)}, but is still in {files}. Move it, with every "
            f"workspace, before the next plan:\n  {init} -migrate-state"
        )
    if old is None or old.backend is None:
        return None
    was = _url(old.backend)
    is_same_place = new.backend is not None and _url(new.backend) == was
    if old.project != new.project:
        change = f"{root} was for project `{old.project}`, and is now for `{new.project}`"
        if is_same_place:
            return (
                f"{change}. Both keep state in {was}, so the next apply replaces whatever runs in "
                f"`{old.project}`. To run both, set another `terraform.state.prefix`."
            )
        return (
            f"{change}. Whatever runs in `{old.project}` stays, with its state in {was}. "
            f"Do not migrate that state:\n  {init} -reconfigure"
        )
    if is_same_place:
        return None
    # With no .terraform folder, `init` does not know the old backend, and migrates nothing.
    if new.backend:
        now, copy = _url(new.backend), [f"{was}/*.tfstate", f"{_url(new.backend)}/"]
    else:
        now, copy = str(root / STATE_FILE), [f"{was}/default.tfstate", str(root / STATE_FILE)]
    return (
        f"State was in {was}, and now goes to {now}. If it was ever applied, move it, with every "
        f"workspace, before the next plan:\n  {init} -migrate-state\n"
        "That needs a folder that was initialised before this render. In any other, run:\n"
        f"  {_command('gcloud', 'storage', 'cp', '--no-clobber', *copy)}"
    )


def _url(backend: RemoteState) -> str:
    return f"gs://{backend.place}"


def _command(*words: object) -> str:
    return shlex.join(map(str, words))


def _shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
