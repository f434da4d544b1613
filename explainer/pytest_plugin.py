"""The `plan_snapshot` fixture. Every pytest run of a user loads this, so it imports nothing else."""

from collections.abc import Generator
from typing import Any

import pytest

# The tests of a module or class, selected or not. Their snapshots' names may collide.
_COLLECTED = pytest.StashKey[list[pytest.Function]]()


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, Any, None]:
    report = (yield).get_result()
    collector.stash[_COLLECTED] = [node for node in report.result if isinstance(node, pytest.Function)]


@pytest.fixture
def plan_snapshot(request: pytest.FixtureRequest) -> object:
    """`assert explain_text == plan_snapshot` compares the plans' shapes with a stored snapshot."""
    try:
        snapshot = request.getfixturevalue("snapshot")
        from explainer.snapshots import PlanSnapshotExtension, UpdatingPlanSnapshotExtension
        from explainer.snapshots.names import SIBLINGS
    except (pytest.FixtureLookupError, ImportError):
        pytest.fail("plan_snapshot needs syrupy: pip install syrupy", pytrace=False)
    request.node.stash[SIBLINGS] = request.node.parent.stash.get(_COLLECTED, [])
    return snapshot.use_extension(UpdatingPlanSnapshotExtension if snapshot.update_snapshots else PlanSnapshotExtension)
