"""Release 0.2.0 wrote the shapes and the `accept` ids in stored.json, for made-up plans. Never write them again."""

import json
from pathlib import Path

import pytest

import explainer
from explainer.snapshots import PlanSnapshotExtension
from tests.support.helpers import ROOT

STORED = json.loads(Path(__file__).with_name("stored.json").read_text())


def matches(stored, file):
    current = explainer.render((ROOT / file).read_bytes(), "shape")
    return PlanSnapshotExtension().matches(serialized_data=current, snapshot_data=stored)


@pytest.mark.parametrize(("file", "shape"), STORED["shapes"].items(), ids=list(STORED["shapes"]))
def test_a_snapshot_passes_untouched(file, shape):
    assert "shape 2 " in shape
    assert matches(shape, file)


@pytest.mark.parametrize(("file", "ids"), STORED["ids"].items(), ids=list(STORED["ids"]))
def test_an_id_stays_the_same(file, ids):
    old, new = ((ROOT / name).read_bytes() for name in (file.replace(".new.", ".old."), file))
    assert [change.id for change in explainer.diff(old, new) if change.id] == ids


def test_only_a_new_snapshot_guards_the_elimination_of_partitions():
    old, new = (f"tests/faults/guard/partition-elimination-lost.{age}.exfmt" for age in ("old", "new"))
    assert matches(STORED["shapes"][old], new)
    assert not matches(explainer.render((ROOT / old).read_bytes(), "shape"), new)
