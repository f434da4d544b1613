"""The syrupy extension behind `plan_snapshot`."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

import pytest
from syrupy.extensions.single_file import WriteMode

from explainer.api import as_plans, render
from explainer.compare.equality import same_shape
from explainer.compare.shape_text import read_shapes
from explainer.errors import ReadError
from explainer.output.difference import change_blocks
from explainer.snapshots.names import OwnFileExtension
from explainer.workload.comparison import diff_shapes


class PlanSnapshotExtension(OwnFileExtension):
    file_extension = "shape"
    _write_mode = WriteMode.TEXT

    def serialize(self, data: Any, **options: Any) -> str:
        try:
            return render(as_plans(data), "shape")
        except ReadError as error:
            message = f"plan_snapshot: {error}"
        # syrupy turns an ordinary exception into "not equal", which `!=` would take for a pass.
        pytest.fail(message, pytrace=False)

    def matches(self, *, serialized_data: Any, snapshot_data: Any) -> bool:
        return not any(_differences(snapshot_data, serialized_data))

    def diff_lines(self, serialized_data: Any, snapshot_data: Any) -> Iterator[str]:
        yield from _differences(snapshot_data, serialized_data)
        yield "If this is intended, run pytest --snapshot-update."


class UpdatingPlanSnapshotExtension(PlanSnapshotExtension):
    """Under --snapshot-update. A snapshot that says less than the text would let changes of the rest pass."""

    updating = True

    def matches(self, *, serialized_data: Any, snapshot_data: Any) -> bool:
        says_the_same = _content(snapshot_data) == _content(serialized_data)
        return says_the_same and super().matches(serialized_data=serialized_data, snapshot_data=snapshot_data)


def _content(text: str) -> list[str]:
    """Without comments, and without spaces, which move with the wrapping of a long value."""
    return ["".join(line.split()) for line in text.splitlines() if line.strip() and not line.startswith("#")]


def _differences(stored: str | None, current: str) -> Iterator[str]:
    try:
        old_shapes = read_shapes(stored or "")
    except ReadError as error:
        yield f"The snapshot cannot be read: {error}" if stored else "There is no snapshot yet."
        return
    new_shapes = read_shapes(current)
    for number, (old, new) in enumerate(zip_longest(old_shapes, new_shapes), 1):
        subject = f"Plan {number}" if old_shapes[1:] or new_shapes[1:] else "The plan"
        if old is None or new is None:
            yield f"{subject} is {'new' if old is None else 'gone'}."
        elif not same_shape(old, new):
            yield f"{subject} has a different shape from its snapshot."
            yield from (line for block in change_blocks(diff_shapes(old, new)) for line in block)
        elif lost := old.fact_names - new.fact_names:
            # Passing would quietly stop guarding these.
            yield f"{subject} comes in a form that no longer shows: {', '.join(sorted(lost))}."
