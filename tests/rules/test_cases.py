"""Made-up plans with model-labelled verdicts."""

import csv
import json

import pytest

from tests.support.helpers import ROOT

FOLDER = ROOT / "tests/cases"
CASES = list(csv.DictReader((FOLDER / "expected.tsv").read_text().splitlines(), delimiter="\t"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_verdict(cli, case):
    options = case["arguments"].split() if case["arguments"] != "-" else []
    result = cli("check", "--format", "json", *options, FOLDER / case["file"])
    failing = [finding for finding in json.loads(result.out)["findings"] if finding["level"] != "note"]
    assert [finding["rule"] for finding in failing] == ([] if case["rule"] == "-" else [case["rule"]])
    assert case["operator"] == "-" or failing[0]["operator"] == int(case["operator"])
    assert result.status == len(failing)
