"""Applies a blueprint once, then compares what `diff` predicts for each edit with the real plan."""

import copy
import json
from dataclasses import dataclass

from tests.support import cli, render, write_blueprint

LEVELS = ["none", "safe", "grow", "shrink", "restart", "destroy", "data-loss"]


def edited(blueprint, edit):
    """Maps merge, and None removes."""
    result = copy.deepcopy(blueprint)
    for key, value in edit.items():
        if value is None:
            del result[key]
        elif isinstance(value, dict) and isinstance(result.get(key), dict):
            result[key] = edited(result[key], value)
        else:
            result[key] = value
    return result


def report(*arguments):
    result = cli(*arguments, "--format", "json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def by_subject(report):
    return {change["subject"]: change for change in report["changes"]}


@dataclass
class Outcome:
    predicted: dict
    reviewed: dict

    def assert_never_milder(self):
        assert self.reviewed["changes"], "the edit changed nothing"
        predicted = by_subject(self.predicted)
        milder = {
            subject: change
            for subject, change in by_subject(self.reviewed).items()
            if LEVELS.index(predicted.get(subject, {"impact": "none"})["impact"])
            < LEVELS.index(change["impact"])
        }
        assert milder == {}

    def assert_both_say(self, subject, impact, nodes=0, accelerators=0, cause=""):
        for side in (self.predicted, self.reviewed):
            change = by_subject(side)[subject]
            found = (change["impact"], change["nodes"], change["accelerators"])
            assert found == (impact, nodes, accelerators), change
            assert cause in change["cause"], change


class Applied:
    def __init__(self, rig, folder, blueprint, program="terraform", own=""):
        self.rig, self.folder, self.blueprint, self.program = rig, folder, blueprint, program
        self.old = write_blueprint(folder, blueprint, "old.yaml")
        root = render(folder, self.old)
        (root / "own.tf").write_text(own, encoding="utf-8")
        self.terraform = rig.terraform(root, program).apply()

    def edit(self, edit):
        new = write_blueprint(self.folder, edited(self.blueprint, edit), "new.yaml")
        self.terraform = self.rig.terraform(render(self.folder, new), self.program)
        return new

    def plan(self, *arguments):
        path = self.folder / "plan.json"
        path.write_text(json.dumps(self.terraform.plan(*arguments).json), encoding="utf-8")
        return path

    def outcome(self, edit, *, refresh=False):
        new = self.edit(edit)
        plan = self.plan(f"-refresh={json.dumps(refresh)}")
        return Outcome(report("diff", self.old, new), report("review", plan))
