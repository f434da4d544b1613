"""Made-up inputs, one for each kind of fault that a release has had, with model-labelled claims about the result."""

import csv
import json
import shutil

import pytest

from explainer.output import FORMATS
from tests.support.helpers import ROOT, git

FOLDER = ROOT / "tests/faults"
CLAIMS = [
    (f"{table.parent.name}/{row['file']}", row["arguments"], claim)
    for table in sorted(FOLDER.glob("*/expected.tsv"))
    for row in csv.DictReader(table.read_text().splitlines(), delimiter="\t")
    for claim in row["verdict"].split("; ")
]


def holds(output, text):
    return "".join(text.casefold().split()) in "".join(output.casefold().split())


class Trial:
    """Each method is a claim of a folder's expected.tsv."""

    def __init__(self, cli, file, arguments, folder):
        self.cli, self.path, self.folder = cli, FOLDER / file, folder
        self.options = [] if arguments == "-" else arguments.split()
        result = cli("check", "--format", "json", *self.options, self.path)
        self.status, self.report = result.status, json.loads(result.out)
        self.rules = [finding["rule"] for finding in self.report["findings"]]

    def printed(self):
        results = [self.cli(command, *self.options, self.path.name) for command in ("show", "check")]
        return " ".join(" ".join(result.out + result.err for result in results).split())

    def plans(self, path=None):
        return json.loads(self.cli("show", "--format", "json", *self.options, path or self.path).out)["plans"]

    def old(self):
        return self.path.with_name(self.path.name.replace(".new.", ".old."))

    def passes(self, _):
        return self.status == 0

    def fails(self, rule):
        failing = [finding["rule"] for finding in self.report["findings"] if finding["level"] != "note"]
        return self.status == 1 and (not rule or rule in failing)

    def all_checked(self, _):
        return self.status == 0 and self.report["summary"]["unverified"] == 0

    def not_silent(self, _):
        return self.status == 1 or self.report["summary"]["unverified"] > 0

    def notes(self, rule):
        return rule in self.rules

    def quiet(self, rule):
        return rule not in self.rules

    def no_notes(self, _):
        return self.status == 0 and not self.rules

    def says(self, text):
        return holds(self.printed(), text)

    def never_says(self, text):
        return not self.says(text)

    def advises(self, text):
        return any(holds(finding["help"], text) for finding in self.report["findings"])

    def commands(self, text):
        return any(holds(command, text) for finding in self.report["findings"] for command in finding["commands"])

    def never_commands(self, text):
        return not self.commands(text)

    def tuned(self, *options):
        result = self.cli("tune", *options, *self.options, self.path)
        assert result.status == 0, result.err
        return result.out

    def tune_says(self, text):
        return holds(self.tuned(), text)

    def acts(self, text):
        actions = json.loads(self.tuned("--format", "json"))["actions"]
        return any(holds(action["command"].replace('"', ""), text) for action in actions)

    def never_acts(self, text):
        return not self.acts(text)

    def runs(self, text):
        lines = [line for line in self.tuned("--format", "sql").splitlines() if not line.startswith("--")]
        return holds(" ".join(lines).replace('"', ""), text)

    def never_runs(self, text):
        return not self.runs(text)

    def pin_says(self, text):
        return holds(self.cli("show", "--format", "pin", self.path).out, text)

    def pin_never_says(self, text):
        return self.pin_says("control query shape") and not self.pin_says(text)

    def refused_or_doubted(self, _):
        return self.status == 2 or "doubtful-text" in self.rules

    def more_unverified_than(self, name):
        other = json.loads(self.cli("check", "--format", "json", self.path.with_name(name)).out)
        return self.report["summary"]["unverified"] > other["summary"]["unverified"]

    def reads(self, _):
        return self.status != 2

    def like(self, name):
        def essence(plan):
            operators = [
                [item[key] for key in ("id", "name", "inputs", "objects", "rows")] for item in plan["operators"]
            ]
            return operators, [(item["rule"], item["level"], item["operator"]) for item in plan["findings"]]

        return list(map(essence, self.plans())) == list(map(essence, self.plans(self.path.with_name(name))))

    def plans_or_refused(self, number):
        return self.status == 2 or len(self.plans()) == int(number)

    def refused_or_operators(self, number):
        return self.status == 2 or [len(plan["operators"]) for plan in self.plans()] == [int(number)]

    def no_leak(self, _):
        calls = [["show", "--redact", "--details", "--format", name] for name in FORMATS]
        results = [
            self.cli(*call, self.path) for call in (*calls, ["check", "--redact"], ["show", "--format", "shape"])
        ]
        return "SECRET" in self.path.read_text() and not any("SECRET" in result.out + result.err for result in results)

    def against_old(self):
        target = self.folder / f"plan{self.path.suffix}"
        copy = shutil.copytree if self.path.is_dir() else shutil.copy
        copy(self.old(), target)
        git(self.folder, "init")
        git(self.folder, "add", ".")
        git(self.folder, "commit", "-m", "Add a plan")
        if target.is_dir():
            shutil.rmtree(target)
        copy(self.path, target)
        return self.cli("check", "--select", "plan-regression", "--against", "HEAD", target)

    def guard_says(self, text):
        return holds(self.against_old().out, text)

    def stops(self, _):
        return self.against_old().status == 1

    def lets_through(self, _):
        return self.against_old().status == 0

    def same_shape(self, _):
        return self.cli("diff", self.old(), self.path).status == 0

    def other_shape(self, _):
        return self.cli("diff", self.old(), self.path).status == 1

    def diff_says(self, text):
        return holds(self.cli("diff", self.old(), self.path).out, text)

    def diff_never_says(self, text):
        return not self.diff_says(text)


@pytest.mark.parametrize(("file", "arguments", "claim"), CLAIMS)
def test_claim(cli, tmp_path, monkeypatch, file, arguments, claim):
    monkeypatch.chdir((FOLDER / file).parent)
    name, _, argument = claim.partition(" ")
    trial = Trial(cli, file, arguments, tmp_path)
    assert getattr(trial, name.replace("-", "_"))(argument), trial.printed()
