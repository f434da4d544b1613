"""Release 0.3.0 wrote stored.json and, against the stand-ins for Db2, captured/. Never write them again."""

import json
from pathlib import Path

import pytest

import explainer
from tests.release_0_2_0.test_upgrade import matches
from tests.support.helpers import ROOT

STORED = json.loads(Path(__file__).with_name("stored.json").read_text())
CAPTURED = Path(__file__).with_name("captured")


@pytest.mark.parametrize(("file", "shape"), STORED["shapes"].items(), ids=list(STORED["shapes"]))
def test_a_snapshot_passes_untouched(file, shape):
    assert "shape 3 " in shape
    assert matches(shape, file)


@pytest.mark.parametrize(("file", "ids"), STORED["ids"].items(), ids=list(STORED["ids"]))
def test_an_id_stays_the_same(file, ids):
    old, new = ((ROOT / name).read_bytes() for name in (file.replace(".new.", ".old."), file))
    assert [change.id for change in explainer.diff(old, new) if change.id] == ids


def test_a_captured_folder_opens_with_its_metrics_and_catalog(cli):
    plans = json.loads(cli("--format", "json", CAPTURED).out)["plans"]
    assert sorted(plan["metrics"]["seconds"] for plan in plans) == [600, 930, 1160]
    result = cli("tune", CAPTURED)
    assert (result.status, result.err) == (0, "")
    assert "CREATE INDEX SHOP.TAX_ZIP_IX" in result.out
