"""The `plan_snapshot` fixture. Every pytest run of a user loads this, so it imports nothing else."""

import pytest


@pytest.fixture
def plan_snapshot(request: pytest.FixtureRequest) -> object:
    """`assert explain_text == plan_snapshot` compares the plans' shapes with a stored snapshot."""
    try:
        snapshot = request.getfixturevalue("snapshot")
        from explainer.snapshots import PlanSnapshotExtension
    except (pytest.FixtureLookupError, ImportError):
        pytest.fail("plan_snapshot needs syrupy: pip install syrupy", pytrace=False)
    return snapshot.use_extension(PlanSnapshotExtension)
