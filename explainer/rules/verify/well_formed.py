"""Signs that a plan's text was edited, cut off or badly pasted."""

from explainer.dialects import DB2, NEOVIEW
from explainer.dialects.vocabulary import IN_STORAGE, UNKNOWN_OPERATOR, Fault, OwnWord, Place
from explainer.findings import Level, Step
from explainer.ir import Form, Kind, ObjectKind, Operator, Route
from explainer.properties import Analysis
from explainer.properties.finishing import is_finished
from explainer.rules.rule import ANY_OTHER, Claim, Claims, Options, rule, unverified
from explainer.rules.support.faults import WRONG_PLAN, path_between
from explainer.wording.operators import label, named
from explainer.wording.properties import the_place
from explainer.wording.text import counted


@rule(
    "misplaced-operator",
    can_fail=True,
    remedy={
        DB2: "this usually means an edited or badly pasted file: run db2exfmt again",
        NEOVIEW: f"check whether the text was edited; if not, {WRONG_PLAN[NEOVIEW]}",
        ANY_OTHER: "check whether the text was edited, and explain the statement again",
    },
)
def misplaced_operator(analysis: Analysis, options: Options) -> Claims:
    """An operator is placed in a process, or at a position in the plan, where it cannot run.

    No optimizer should make such a plan, so this usually means an edited or badly pasted file.

    - Both databases, error: a root is the input of another operator.
    - Neoview, error: a DAM scan or write has no `partition_access` above it; a sort, an exchange or
      another `partition_access` has one above it; a `split_top` reads anything but a `partition_access`.
    - Neoview, error: a partial group-by has no step above it that finishes its groups, or the root
      declares a `forced_sort` for self-reference protection and the plan has no sort.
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
        yield from _missing_partner(analysis, operator)
        if operator.kind is Kind.SCAN and operator.id not in remote:
            yield from _wrong_engine(analysis, operator)


def _wrong_side(analysis: Analysis, operator: Operator) -> Claim | None:
    """An operator on the wrong side of the boundary between the executor's processes and storage."""
    parent = analysis.parents.get(operator.id)
    if parent is None:
        return None
    runs_in = analysis.semantics[operator.id].runs_in
    above = analysis.placements[parent.id]
    storage, access = analysis.dialect.places.get(Place.STORAGE), analysis.dialect.terms.get(OwnWord.STORAGE_ACCESS)
    if runs_in == IN_STORAGE and not above.under_storage_access:
        runs = the_place(analysis, operator.id)
        message = f"{named(operator)} must run in a {storage}, but has no {access} above it and runs in {runs}"
        path = (
            Step(parent.id, label(parent), f"runs in {runs}"),
            Step(operator.id, label(operator), f"needs a {storage}"),
        )
        return Claim(operator, message, Level.ERROR, path)
    if Place.STORAGE not in runs_in and above.place is Place.STORAGE:
        boundary = analysis.plan.operators[above.fragment]
        message = f"{named(operator)} cannot run in a {storage}, but it is under {named(boundary)}"
        remarks = {boundary.id: f"the {storage} starts here", operator.id: "needs the master or an ESP"}
        return Claim(operator, message, Level.ERROR, path_between(analysis, boundary, operator, remarks))
    return None


def _wrong_neighbours(analysis: Analysis, operator: Operator) -> Claims:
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
        access = analysis.dialect.terms.get(OwnWord.STORAGE_ACCESS)
        if access and below.kind not in (Kind.STORAGE_ACCESS, Kind.OTHER) and not stranded:
            yield Claim(operator, f"{named(operator)} must read a {access}, but reads {named(below)}", Level.ERROR)


def _missing_partner(analysis: Analysis, operator: Operator) -> Claims:
    if operator.group and operator.group.final is False:
        level = analysis.dialect.levels.get(Fault.PARTIAL_GROUPS_UNFINISHED)
        if level and operator.id not in analysis.under_group:
            yield Claim(operator, f"{named(operator)} makes partial groups, but nothing above it finishes them", level)
        elif not level and not is_finished(analysis, operator) and operator.id not in analysis.unmet_distributions:
            # A sort or a merging queue can finish them too.
            what = f"that the partial groups of {named(operator)} are finished above it"
            yield unverified(analysis, operator, what, counted_only=True)
    promises_sort = operator.protection == analysis.dialect.terms.get(OwnWord.FORCED_SORT, "")
    if promises_sort and operator is analysis.root and not any(other.sort for other in analysis.operators):
        message = f"{named(operator)} declares a sort for self-reference protection, but the plan has none"
        yield Claim(operator, message, Level.ERROR, subject=operator.protection)


def _wrong_engine(analysis: Analysis, scan: Operator) -> Claims:
    terms = analysis.dialect.terms
    for item in scan.objects:
        is_columnar = item.kind is ObjectKind.COLUMN_TABLE and OwnWord.COLUMN_QUEUE in terms
        if item.kind is ObjectKind.NICKNAME and OwnWord.REMOTE_ACCESS in terms:
            message = f"{named(scan)} reads the nickname {item} with no {terms[OwnWord.REMOTE_ACCESS]} above it"
            yield Claim(scan, message, Level.WARNING)
        elif is_columnar and analysis.placements[scan.id].columnar is None:
            yield unverified(analysis, scan, f"that {named(scan)} runs in the column engine", counted_only=True)
        elif is_columnar and not analysis.placements[scan.id].columnar:
            above = (op for op, _ in analysis.exchanges if op.route is Route.TO_COLUMNS)
            queue = next((op for op in above if analysis.structure.is_under(scan.id, op.id)), None)
            why = f"it is under {named(queue)}" if queue else f"it has no {terms[OwnWord.COLUMN_QUEUE]} above it"
            message = f"{named(scan)} reads the column-organized table {item} in the row engine: {why}"
            yield Claim(scan, message, Level.WARNING)


@rule(
    "doubtful-text",
    remedy={
        DB2: "run db2exfmt again and keep its whole output",
        ANY_OTHER: "explain the statement again and keep the whole output",
    },
)
def doubtful_text(analysis: Analysis, options: Options) -> Claims:
    """The plan's structure is complete, but part of its text is cut off or contradicts the rest.

    The Plan Details or operator descriptions are cut short, the graph is damaged and only the details
    were read, or the graph and the details give different figures. An export of the explain tables may
    have lost rows, or have ambiguous numbers or times. A finding that the missing part could explain
    does not fail the check. If the graph and the details disagree on operators, inputs, or how a table
    queue sends or merges, the plan is rejected instead.

    Example: samples/advice/doubtful-text.exfmt
    """
    if caveats := analysis.plan.caveats:
        message = "; ".join(caveat.message for caveat in caveats)
        is_export = analysis.plan.form is Form.TABLES
        remedy = "export the tables again in full, and do not save them from a spreadsheet" if is_export else None
        yield Claim(analysis.root, message, remedy=remedy, line=caveats[0].line, unverified=True)
