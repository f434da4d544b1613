"""Real plans, printed as reports and read again."""

import pytest

from explainer.read import read
from tests.support.helpers import ROOT
from tests.support.reports import MASKINGS, differences, findings


@pytest.fixture(scope="module")
def files(corpus):
    folders = [corpus / "db2", corpus / "db2-guidelines", corpus / "neoview", ROOT / "tests/faults/advice"]
    plans = {path.name: read(path.read_bytes()).plans for folder in folders for path in sorted(folder.iterdir())}
    assert sum(map(len, plans.values())) >= 647
    return {name: found for name, found in plans.items() if found}


@pytest.mark.parametrize("masking", MASKINGS)
def test_every_file_reads_back_with_the_original_findings(files, masking):
    for name, plans in files.items():
        masked = [MASKINGS[masking](plan) for plan in plans]
        assert differences(masked) == [], name
        assert list(map(findings, masked)) == list(map(findings, plans)), name


def test_all_plans_read_back_from_one_output(files):
    assert differences([plan for plans in files.values() for plan in plans]) == []
