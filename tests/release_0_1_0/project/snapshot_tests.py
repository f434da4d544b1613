from pathlib import Path

import pytest

PLANS = Path(__file__).parent / "plans"


@pytest.mark.parametrize("name", sorted(path.name for path in PLANS.iterdir()))
def test_plan(name, plan_snapshot):
    assert (PLANS / name).read_text() == plan_snapshot


@pytest.mark.parametrize("id", ["day<1", "a/b", "m\xfcller"])
def test_odd_id(id, plan_snapshot):
    assert (PLANS / "dated.exfmt").read_text() == plan_snapshot
    assert (PLANS / "serial.explain").read_text() == plan_snapshot


@pytest.mark.parametrize("id", ["a<1", "a>1"])
def test_shared_file(id, plan_snapshot):
    assert (PLANS / "index-keys.exfmt").read_text() == plan_snapshot
