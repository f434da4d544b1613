"""When reading all data partitions is a regression."""

from pathlib import Path

import pytest

import explainer

GUARD = Path(__file__).parents[1] / "faults" / "guard"


@pytest.mark.parametrize(("cost", "is_regression"), [(3300, True), (300, False)])
def test_a_cheaper_plan_may_read_all_data_partitions(cost, is_regression):
    """The old plan costs 3,261."""
    old, new = ((GUARD / f"partition-elimination-lost.{age}.exfmt").read_text() for age in ("old", "new"))
    new = new.replace("2.37065e+06", str(cost)).replace("2.37064e+06", str(cost - 10))
    sentences = [sentence for change in explainer.diff(old, new) for sentence in change.regressions]
    assert any("from 1 of 731 to all 731" in sentence for sentence in sentences) == is_regression
