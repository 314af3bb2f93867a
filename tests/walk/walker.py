"""Takes one deployment from state to state, and goes on after a fault."""

import shutil
import tempfile
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from pathlib import Path

from tests.walk.edits import EDITS
from tests.walk.observed import LEVELS
from tests.walk.routes import Case, guarded, routes
from tests.walk.steps import Deployed, Step, predict, step_offline

WALKERS = 8  # side by side, because the provider sleeps for much of an apply


@dataclass
class Result:
    case: Case
    outcome: str  # applied, stopped, invalid, off the rig or does not apply; or moved, or crashed
    detail: str = ""  # the guard, or why it is off the rig
    step: Step | None = None
    faults: list = field(default_factory=list)


def walk(cases, seed, folder, report=lambda result: None):
    """Every result. `report` gets each as it comes."""
    results, on_rig = [], {}

    def record(result):
        results.append(result)
        report(result)

    excuses = {case: case.excuse(folder) for case in cases}
    for case in (case for case in cases if not excuses[case]):
        on_rig.setdefault(case.orchestrator, []).append(case)

    def follow(route):
        with Walker(folder, record) as walker:
            for leg in route:
                walker.walk(leg)

    in_turn = zip_longest(*(routes(each, seed) for each in on_rig.values()))
    with ThreadPoolExecutor(WALKERS) as threads:
        walkers = threads.map(follow, filter(None, chain.from_iterable(in_turn)))
        for case in filter(excuses.get, cases):
            record(_without_rig(case, *excuses[case], folder))
        list(walkers)
    return results


def _without_rig(case, outcome, reason, folder):
    if outcome != "off the rig":
        return Result(case, outcome)
    step = step_offline(*case.blueprints(), Path(tempfile.mkdtemp(dir=folder)))
    return Result(case, outcome, reason, step, step.faults)


class Walker(ExitStack):
    """Closing it drops its deployment. The next move then starts a new one."""

    def __init__(self, folder, record):
        super().__init__()
        self.folder, self.record, self.deployed = folder, record, None

    def walk(self, leg):
        """An edit that is stopped, or that destroys, is tried both protected and unprotected.

        If it is stopped while unprotected, it is also tried with no volume kept.
        """
        first, second, released = leg.guards
        steps = {first: {case: self._try(case, first) for case in leg.cases}}
        again = [case for case, step in steps[first].items() if step and _is_drastic(step)]
        steps[second] = {case: self._try(case, second) for case in again}
        for case, step in steps["unprotected"].items():
            if step and step.stopped_by:
                self._try(case, released)

    def _try(self, case, guard):
        old, new = case.blueprints(guard)
        try:
            self._move(old, case)
            step = self.deployed.step(new, settle=True)
            faults = list(step.faults)
            if not step.stopped_by:
                faults += [f"reverting: {f}" for f in self.deployed.step(old, settle=False).faults]
        except Exception:
            self.record(Result(case, "crashed", guard, faults=[traceback.format_exc(-3)]))
            self.close()
            return None
        self.record(Result(case, "stopped" if step.stopped_by else "applied", guard, step, faults))
        # A new name makes a second deployment, which nothing removes.
        if faults or old["name"] != new["name"]:
            self.close()
        return step

    def _move(self, target, case):
        """Moves are checked as edits are. Where `diff` shows no way there, it starts anew."""
        for blueprint in self._way_to(target):
            old, step = self.deployed.blueprint, self.deployed.step(blueprint, settle=False)
            faults = [f"moving {_difference(old, blueprint)}: {fault}" for fault in step.faults]
            self.record(Result(case, "moved", step=step, faults=faults))
            if faults:
                self.close()
                break
        if not self.deployed or self.deployed.blueprint != target:
            self.close()
            scratch = Path(tempfile.mkdtemp(dir=self.folder))
            self.callback(shutil.rmtree, scratch)
            self.callback(setattr, self, "deployed", None)
            self.deployed = self.enter_context(Deployed(scratch))
            self.deployed.start(target)

    def _way_to(self, target):
        if not self.deployed or (here := self.deployed.blueprint) == target:
            return []
        for way in ([target], [guarded(here, "released"), target]):
            pairs = zip([here, *way], way, strict=False)
            if not any(predict(old, new, self.deployed.scratch).blocked for old, new in pairs):
                return way
        return []


def _is_drastic(step):
    return step.stopped_by or LEVELS.index(step.observed) >= LEVELS.index("destroy")


def _difference(old, new):
    was, now = ({k: v for k, v in a.items() if b.get(k) != v} for a, b in ((old, new), (new, old)))
    return f"from {was} to {now}"


def cases_of(orchestrators, names=EDITS):
    return [Case(orchestrator, name) for orchestrator in orchestrators for name in names]
