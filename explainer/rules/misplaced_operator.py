from collections.abc import Iterator

from explainer.findings import Level, Step
from explainer.plan import Kind, ObjectKind, Operator, Route
from explainer.properties import Analysis
from explainer.rules.paths import path_between
from explainer.rules.rule import Claim, Options, rule
from explainer.semantics import IN_STORAGE, UNKNOWN_OPERATOR, Place
from explainer.words import counted, label, named, the_place


@rule("misplaced-operator", can_fail=True)
def misplaced_operator(analysis: Analysis, options: Options) -> Iterator[Claim]:
    """An operator stands where it cannot run.

    No optimizer should make such a plan, so this mostly means an edited or badly pasted file.

    - Both databases, error: a root is the input of another operator.
    - Neoview, error: a DAM scan or write has no `partition_access` above it; a sort, an exchange or
      another `partition_access` has one above it; a `split_top` reads something else than one.
    - Db2, error: a join has fewer than two inputs, or a TQ or SORT has none.
    - Db2, warning: a scan reads a nickname with no SHIP or RPD above it, or a column-organized
      table with no CTQ above it.

    Example: samples/faulty/misplaced-operator.explain
    """
    remote: set[int] = set()  # Under a SHIP, or under an unknown operator that may be one.
    explained: set[int] = set()  # Under an operator that is itself out of place.
    for operator in reversed(analysis.bottom_up):
        if operator.id in remote or operator.kind is Kind.SHIP or analysis.semantics[operator.id] is UNKNOWN_OPERATOR:
            remote.update(operator.input_ids)
        claim = None if operator.id in explained else _wrong_side(analysis, operator)
        if claim or operator.id in explained:
            explained.update(operator.input_ids)
        if claim:
            yield claim
        yield from _wrong_neighbours(analysis, operator)
        if operator.kind is Kind.SCAN and operator.id not in remote:
            yield from _wrong_engine(analysis, operator)


def _wrong_side(analysis: Analysis, operator: Operator) -> Claim | None:
    """Of the boundary between the executor's processes and storage."""
    parent = analysis.parents.get(operator.id)
    if parent is None:
        return None
    runs_in = analysis.semantics[operator.id].runs_in
    above = analysis.placements[parent.id]
    storage = analysis.dialect.places.get(Place.STORAGE)
    if runs_in == IN_STORAGE and not above.under_storage_access:
        runs = the_place(analysis, operator.id)
        message = f"{named(operator)} must run in a {storage}, but has no partition_access above it and runs in {runs}"
        path = (
            Step(parent.id, label(parent), f"runs in {runs}"),
            Step(operator.id, label(operator), f"needs a {storage}"),
        )
        return Claim(operator, message, Level.ERROR, path)
    if Place.STORAGE not in runs_in and above.place is Place.STORAGE:
        boundary = analysis.plan.operators[above.fragment]
        message = f"{named(operator)} cannot run in a {storage}, but it lies under {named(boundary)}"
        remarks = {boundary.id: f"the {storage} starts here", operator.id: "needs the master or an ESP"}
        return Claim(operator, message, Level.ERROR, path_between(analysis, boundary, operator, remarks))
    return None


def _wrong_neighbours(analysis: Analysis, operator: Operator) -> Iterator[Claim]:
    least = analysis.semantics[operator.id].least_inputs
    if operator.kind is Kind.ROOT and operator.id in analysis.parents:
        parent = analysis.parents[operator.id]
        yield Claim(operator, f"{named(operator)} must be at the top, but {named(parent)} reads it", Level.ERROR)
    if len(operator.inputs) < least:
        message = f"{named(operator)} needs {counted(least, 'input')}, but has {len(operator.inputs) or 'none'}"
        yield Claim(operator, message, Level.ERROR)
    for below in analysis.inputs(operator) if operator.route is Route.FAN_IN else ():
        leaf = analysis.leaves[below.id]
        # A scan that lacks its partition_access is the same fault, and is reported itself.
        stranded = (
            analysis.semantics[leaf.id].runs_in == IN_STORAGE and not analysis.placements[leaf.id].under_storage_access
        )
        if below.kind not in (Kind.STORAGE_ACCESS, Kind.OTHER) and not stranded:
            yield Claim(
                operator,
                f"{named(operator)} must read a partition_access, but reads {named(below)}",
                Level.ERROR,
            )


def _wrong_engine(analysis: Analysis, scan: Operator) -> Iterator[Claim]:
    for item in scan.objects:
        if item.kind is ObjectKind.NICKNAME:
            yield Claim(scan, f"{named(scan)} reads the nickname {item} with no SHIP or RPD above it", Level.WARNING)
        elif item.kind is ObjectKind.COLUMN_TABLE and not analysis.placements[scan.id].columnar:
            message = f"{named(scan)} reads the column-organized table {item} with no CTQ above it"
            yield Claim(scan, message, Level.WARNING)
