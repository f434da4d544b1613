"""Put plans together from their printouts and the session around them."""

from collections.abc import Iterable, Iterator, Mapping

from explainer.dialects.neoview import NEOVIEW, lookup
from explainer.errors import ReadError
from explainer.ir import Caveat, Field, ForcedBy, Form, Keys, Kind, Operator, Plan, Shows
from explainer.read.ledger import Ledger, Notice, unreadable
from explainer.read.limits import require_one_plan
from explainer.read.neoview.fields import key_list
from explainer.read.neoview.listing import HEADING, read_listing
from explainer.read.neoview.operators import build_operator
from explainer.read.neoview.records import OperatorRecord, Printout, catalog, ends_in_cut_mark
from explainer.read.neoview.rows import read_rows
from explainer.read.neoview.table import exchange_sides, read_table
from explainer.read.neoview.transcript import SessionStatement, Transcript
from explainer.read.page import Page


def plans_at(page: Page, starts: list[tuple[int, str]], ledger: Ledger) -> Iterator[Plan | ReadError | Notice]:
    found: list[tuple[range, str, Printout | ReadError]] = []
    end = 0
    for index, landmark in starts:
        if index >= end:
            try:
                end, printouts = _READERS[landmark](page, index)
            except Exception as error:
                end, printouts = index + 1, [unreadable(error, page.number(index))]
            ledger.enter(_own_lines(page, landmark, range(index, end)))
            found.extend((range(index, end), landmark, printout) for printout in printouts)
    merge_seen = any(_has_merge_mark(printout) for _, _, printout in found if isinstance(printout, Printout))
    transcript = Transcript(page)
    plans: list[tuple[Plan, SessionStatement]] = []
    for span, landmark, printout in found:
        name = printout.statement_name if isinstance(printout, Printout) else None
        try:
            statement = transcript.statement_at(span.start, name)
            if isinstance(printout, ReadError):
                raise printout
            plans.append((_plan(printout, statement, merge_seen), statement))
        except Exception as error:
            if not (landmark.startswith("bare") and isinstance(printout, Printout) and _is_stray(printout)):
                ledger.enter([span.start, span.stop - 1], refused=True)
                yield unreadable(error, page.number(span.start))
    if "SQL Source Length" in page.text:
        from explainer.read.neoview.runs import with_runs

        yield from with_runs(page, plans)
    else:
        yield from (plan for plan, _ in plans)


def _own_lines(page: Page, landmark: str, span: range) -> Iterable[int]:
    """A listing has no last line, so it can run on into other text. Of its lines, its headings are surely its own."""
    return (index for index in span if HEADING.match(page.lines[index])) if landmark.endswith("listing") else span


_READERS = {
    "table": read_table,
    "bare_table": read_table,
    "listing": read_listing,
    "bare_listing": read_listing,
    "rows": read_rows,
}


def _is_stray(printout: Printout) -> bool:
    """An operator with no heading above it and not its input under it is what a grep leaves, not a cut plan."""
    return not any(record.id in printout.records[0].children for record in printout.records)


def _has_merge_mark(printout: Printout) -> bool:
    return printout.form is Form.TABLE and any(
        exchange_sides(dict(record.fields).get("DESCRIPTION", ""))[2]
        for record in printout.records
        if lookup(record.name).kind is Kind.EXCHANGE
    )


def _root(printout: Printout) -> OperatorRecord:
    seen: set[int] = set()
    children: set[int] = set()
    for record in printout.records:
        if record.id in seen:
            raise ReadError(f"incomplete plan: two operators have the number {record.id}", record.line)
        seen.add(record.id)
        for child in record.children:
            if child in children:
                raise ReadError(f"damaged plan: operator {child} is read twice", record.line)
            children.add(child)
    tops = [record for record in printout.records if record.id not in children]
    if not tops:
        raise ReadError(
            "incomplete plan: no root operator follows this heading; the text is cut or wrapped", printout.line
        )
    return max(tops, key=lambda record: (lookup(record.name).kind is Kind.ROOT, record.id))


def _plan(printout: Printout, session: SessionStatement, merge_seen: bool) -> Plan:
    root = _root(printout)
    if printout.statement and ends_in_cut_mark(printout.statement):
        # The statement is a part of the root's description, so the fields after it are lost.
        root = root._replace(whole=False)
    records = [root if record.id == root.id else record for record in printout.records]
    root_values = root.values
    # Printers from the time of partition_access never mark a merge, unless the input shows that this one does.
    marks_merges = merge_seen or all(lookup(record.name).kind is not Kind.STORAGE_ACCESS for record in records)
    operators = {record.id: build_operator(record, printout.form, root_values, marks_merges) for record in records}
    settings = {key: value for key, value in root.intact_fields if key.isupper() and key != "REQUESTS_IN"}
    version = root_values.get("plan_version")
    cut = [record for record in records if not record.whole]
    message = f"the descriptions of {len(cut)} of {len(operators)} operators are absent or cut short"
    is_forced = "MUST_MATCH" in settings or "QUERY SHAPE" in dict(session.settings)
    plan = Plan(
        NEOVIEW.name,
        printout.form,
        _shows(printout, operators, operators[root.id]),
        root.id,
        operators,
        statement=(printout.statement or session.text or "").rstrip("; ") or None,
        statement_rewrapped=printout.form is Form.LISTING and printout.statement is not None,
        order_by=_order_by(operators[root.id], root_values),
        catalog=catalog(records),
        environment=(Field("plan version", version.replace(",", "")),) if version else (),
        settings=session.settings if printout.form is Form.TABLE else tuple(map(Field._make, settings.items())),
        diagnostics=session.warnings,
        caveats=(Caveat(message, cut[0].line),) if cut else (),
        forced_by=ForcedBy.SHAPE if is_forced else None,
    )
    require_one_plan(plan)
    return plan


def _order_by(root: Operator, values: Mapping[str, str]) -> Keys | None:
    if "order_by" in values:
        return key_list(values["order_by"]) or None
    return () if root.described else None


def _shows(printout: Printout, operators: Mapping[int, Operator], root: Operator) -> Shows:
    every = operators.values()
    is_table = printout.form is Form.TABLE
    exchanges = [operator.exchange for operator in every if operator.exchange]
    counted = any(exchange.producers.processes and exchange.consumers.processes for exchange in exchanges)
    masked = any("#" in operator.rows.text for operator in every)
    has_descriptions = not is_table and any(record.whole or record.cut_key for record in printout.records)
    evidence = {
        Shows.FULL_NAMES: not is_table,
        Shows.KEYS | Shows.PREDICATES | Shows.PROTECTION: has_descriptions,
        Shows.PROCESS_COUNTS: (counted or not exchanges) and not masked,
        Shows.COSTS: any(operator.cost.value is not None for operator in every),
        Shows.SETTINGS: root.described,
    }
    return Shows.by(evidence)
