"""What the list, the script and the web page all say about a workload's actions."""

from collections.abc import Iterator, Sequence

from explainer.advisor.distribution import DistributionChange
from explainer.advisor.selection import Verdict
from explainer.findings import Finding
from explainer.ir.actions import CreateIndex, Fix
from explainer.output.style import Style
from explainer.output.tuning.drops import undecided_paragraphs
from explainer.wording.operators import change_in_words
from explainer.wording.text import (
    as_sentence,
    byte_size,
    counted,
    listed,
    long_number,
    percent,
    rough_number,
    short_number,
    span,
    telling_names,
)
from explainer.workload.digest import Digest
from explainer.workload.outcome import FileNotice
from explainer.workload.tuned import COSTLY_FRACTION, Action, LeftOut, Price, ServedNote, Tuning

_RULES_WITHOUT_COMMAND = ("mostly-waiting", "large-serial-fetch", "date-range-scan")
_MIN_WAIT_FRACTION_SHOWN = 0.05
_ALWAYS_NAMED = 5  # Of a longer list, the rest are named only if they are costly.
_MEASURES = {
    "seconds": "{} of run time",
    "cpu_seconds": "{} of CPU time",
    "rows_read": "weighted by the rows that they read",
    "executions": "weighted by executions times estimated cost",
    "": "weighted by estimated cost",
}


def plan_names(tuning: Tuning) -> list[str]:
    return telling_names([(plan.file, plan.line) for plan in tuning.plans])


def _with_statement(tuning: Tuning, at: int, names: Sequence[str]) -> str:
    plan = tuning.plans[at]
    return f"{names[at]} ({plan.statement})" if plan.is_named_by_checksum and plan.statement else names[at]


def _named(tuning: Tuning, plans: Sequence[int], names: Sequence[str]) -> str:
    """`plans` is sorted by workload fraction, the largest first."""
    costly = sum(tuning.weights.fractions[at] >= COSTLY_FRACTION for at in plans)
    return listed([names[at] for at in plans], max(costly + 1, _ALWAYS_NAMED))


def _amount(tuning: Tuning, fraction: float) -> str:
    if tuning.weights.measure in ("seconds", "cpu_seconds"):
        return f"about {span(fraction * tuning.weights.total)}" if fraction else "next to nothing"
    return f"{percent(fraction)} of the workload"


def headline(tuning: Tuning) -> str:
    text, drops = _savings(tuning), len(tuning.drops)
    return f"{text} {counted(drops, 'index', 'indexes')} could be dropped." if drops else text


def _savings(tuning: Tuning) -> str:
    plans, ranked, weights = counted(len(tuning.plans), "plan"), tuning.ranked, tuning.weights
    if tuning.plans and all(plan.is_left_over for plan in tuning.plans):
        return f"{plans}, all left from an earlier capture."
    weighed = f"{plans}, {_MEASURES[weights.measure].format(span(weights.total))}."
    if not ranked:
        if any(item.verdict is Verdict.OVER_BUDGET for item in tuning.left_out):
            return f"{weighed} No index fits the budget."
        if tuning.drops and not tuning.left_out:
            return f"{weighed} No command is advised for the plans themselves."
        what = "new index" if tuning.drops else "command"
        return f"{weighed} No {what} is {'worth its cost' if tuning.left_out else 'advised'}."
    if not (estimated := sum(bool(own[0].price) for own in ranked)):
        verb = "applies to" if len(ranked) == 1 else "apply to"
        addressed = f"{counted(len(ranked), 'action')} {verb} {percent(tuning.workload_fraction)} of it"
        return f"{weighed} {addressed}, with a saving that cannot be estimated."
    saves = f"would save {'about ' if tuning.saves > 0.005 else ''}{percent(tuning.saves)} of it"
    if size := sum(action.bytes or 0 for action in tuning.actions):
        saves += f", for {byte_size(size)} of storage"
    text = f"{weighed} {counted(estimated, 'action')} {saves}."
    others = len(ranked) - estimated
    return f"{text} The saving of {counted(others, 'more action')} cannot be estimated." if others else text


def reservations(tuning: Tuning, style: Style) -> Iterator[str]:
    if (waiting := sum(tuning.weights.fractions) - sum(tuning.weights.improvable)) >= _MIN_WAIT_FRACTION_SHOWN:
        yield f"No saving is counted for the {percent(waiting)} of the time that goes to waits, such as for locks."
    if unread := sum(not isinstance(problem, FileNotice) for problem in style.problems):
        yield f"{counted(unread, 'input')} could not be read, so advice may be missing."
    if doubtful := [name for name, plan in zip(plan_names(tuning), tuning.plans, strict=True) if plan.is_doubtful]:
        yield (
            f"Advice may be missing for {listed(doubtful, 10)}, whose text is cut off or damaged: see explainer check."
        )
    if len(tuning.databases) > 1:
        titles = sorted(tuning.databases.values())
        yield f"The plans come from {len(titles)} databases, which are tuned separately: {listed(titles, len(titles))}."
    if left := [name for name, plan in zip(plan_names(tuning), tuning.plans, strict=True) if plan.is_left_over]:
        yield (
            f"No advice is given for {counted(len(left), 'plan')} left from an earlier capture, which may no longer "
            f"be in use: {listed(left)}."
        )
    unmeasured = sum(not plan.metrics and not plan.is_left_over for plan in tuning.plans)
    if unmeasured and tuning.weights.measure:
        yield f"{counted(unmeasured, 'plan')} without metrics {'is' if unmeasured == 1 else 'are'} given no weight."
    if style.renamed:
        yield "The names are stand-ins, so no command will run as it stands."
    elif style.masked:
        yield "The literals are masked, so advice that depends on them is missing."


def saving(action: Action) -> str:
    """For a column of figures."""
    return percent(action.saves) if action.price else "?"


def purpose(tuning: Tuning, action: Action, names: Sequence[str]) -> str:
    """The note of the heaviest plan that the action helps, then the names of the other plans."""
    if action.change:
        return f"{where(tuning, action).removesuffix('for ')}{_redistribution(tuning, action.change, names)}"
    first, *others = dict.fromkeys(use.plan for use in action.uses)
    use = action.uses[0]
    reason = _further_read(tuning.plans[first], use, action.fix) or use.message
    sentences = [f"{where(tuning, action)}{_with_statement(tuning, first, names)}: {reason}."]
    if others:
        sentences.append(f"It also helps {_named(tuning, others, names)}.")
    return " ".join(sentences)


def _further_read(plan: Digest, use: ServedNote, fix: Fix) -> str:
    """The reason for an index on another table read than the one that its note describes. Otherwise empty."""

    def is_served(index: Fix) -> bool:
        if not (isinstance(fix, CreateIndex) and isinstance(index, CreateIndex)):
            return False
        return index.table == fix.table and index.keys[0].column in {key.column for key in fix.keys}

    scans = (scan for advice in plan.advice for scan in advice.scans if any(map(is_served, scan.indexes)))
    scan = next(scans, None)
    if not scan or not use.fixes or use.fixes[0] in scan.indexes or is_served(use.fixes[0]):
        return ""
    now, then = long_number(scan.table.present_rows), rough_number(max(scan.entries, 1))
    return (
        f"the plan reads {now} rows of {scan.table.object}, and would read about {then} with this index. "
        "The statement also needs "
        f"{'another' if use.fixes[0].table == fix.table else 'an'} index on {use.fixes[0].table}"
    )


def _redistribution(tuning: Tuning, change: DistributionChange, names: Sequence[str]) -> str:
    def statements(plans: Sequence[int]) -> str:
        return f"{'statements' if plans[1:] else 'statement'} {_named(tuning, plans, names)}"

    def joins(pairs: Sequence[tuple[int, str]]) -> str:
        by_table: dict[str, list[int]] = {}
        for plan, table in pairs:
            by_table.setdefault(table or "a subquery", []).append(plan)
        return listed([f"{table} (in {statements(plans)})" for table, plans in by_table.items()], 6)

    sentences = [as_sentence(change_in_words(change.fix))]
    if change.collocated:
        sentences.append(f"It is then collocated with {joins(change.collocated)}, so the join needs no table queue.")
    else:
        sentences.append(f"Fewer rows are then shipped in {statements(change.plans)}.")
    if change.no_longer:
        sentences.append(f"It is no longer collocated with {joins(change.no_longer)}.")
    before, after = short_number(change.rows_before), short_number(change.rows_after)
    shipped = f"The statements that read it ship {before} rows without this change, and {after} with it."
    return " ".join([*sentences, shipped])


def worth(tuning: Tuning, action: Action, names: Sequence[str]) -> str:
    if not action.price:
        return f"It applies to {percent(action.share)} of the workload."
    text = f"It would save {_amount(tuning, action.saves)}"
    text += (
        f", and take {byte_size(action.price.bytes)} of storage."
        if action.price.bytes
        else " of table queue work; the cost of the scans does not change."
    )
    if not action.price.writers:
        return text
    if not action.price.upkeep and action.price.writers[-1].plan is None:
        return f"{text} Without metrics, the cost that it adds to {_writes(tuning, action.price, names)} is unknown."
    upkeep = _amount(tuning, action.price.upkeep)
    return f"{text} That saving is net of what it adds to {_writes(tuning, action.price, names)}: {upkeep}."


def _writes(tuning: Tuning, price: Price, names: Sequence[str]) -> str:
    """`150M inserts (audit_ins)`."""
    kinds = listed([f"{kind}s" for kind in dict.fromkeys(writer.kind for writer in price.writers)])
    rows = sum(writer.rows for writer in price.writers)
    plans = _named(tuning, [*dict.fromkeys(item.plan for item in price.writers if item.plan is not None)], names)
    if any(writer.plan is None for writer in price.writers):
        plans = f"{plans}, and others by tables.csv" if plans else "by tables.csv"
    return f"{short_number(rows) if rows else 'the'} {kinds} ({plans})"


def where(tuning: Tuning, action: Action) -> str:
    """The start of a sentence that goes on with the plans that an action serves."""
    return f"In {tuning.databases[action.database]}, for " if len(tuning.databases) > 1 else ""


def caution(actions: Sequence[Action]) -> str:
    last = actions[-1]
    remark, condition = last.spelling.caution, last.spelling.condition
    sentences = [
        f"do this only if {condition}" if condition else "",
        remark if last.impact.is_safe or not remark else f"the command {remark}",
        "run it once the table's REORG has ended" if last.waits else "",
    ]
    return " ".join(as_sentence(text) for text in sentences if text)


def closing_paragraphs(tuning: Tuning, names: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    indexes = (action for action in tuning.actions if isinstance(action.fix, CreateIndex) and action.price)
    unseen = (action for action in indexes if action.price and not (action.price.writers or action.price.is_counted))
    if unwritten := sorted({str(action.fix.table) for action in unseen}):
        tables = listed(unwritten)
        yield f"The input shows no writes to {tables}, so the cost of maintaining the new indexes is not counted.", []
    yield from undecided_paragraphs(tuning)
    if tuning.in_words:
        items = [f"{why}." if why else _redistribution(tuning, change, names) for change, why in tuning.in_words]
        yield "These would ship fewer rows between partitions, but there is no command for them:", items
    for heading, is_over in (("Not worth it:", False), ("Over the budget:", True)):
        if left := [item for item in tuning.left_out if (item.verdict is Verdict.OVER_BUDGET) == is_over]:
            lines = [_left_out(tuning, item, names) for item in left]
            yield heading, _first_of(lines, [item.saves for item in left], "indexes, which would save")
    served = {use.plan for action in tuning.actions for use in action.uses}
    if manual_steps := _manual_steps(tuning, names):
        yield "These changes take more than one command, so plan them yourself:", manual_steps
    if unhelped := [item for item in tuning.unhelped if item.plan not in served]:
        listed_above = {
            at
            for at, plan in enumerate(tuning.plans)
            for item in plan.findings[:1]
            if item.rule in _RULES_WITHOUT_COMMAND
        }
        lines = [
            f"{_with_statement(tuning, at, names)}, {percent(fraction)}: {'see above.' if at in listed_above else why}"
            for at, fraction, why in unhelped
        ]
        fractions = [item.workload_fraction for item in unhelped]
        heading = f"No command is advised for these plans, which make up {percent(sum(fractions))} of the workload:"
        yield heading, _first_of(lines, fractions, "plans, which take")
    if failing := [names[at] for at in tuning.failing]:
        yield f"explainer check has an error or a warning for {listed(failing)}.", []


def _manual_steps(tuning: Tuning, names: Sequence[str]) -> list[str]:
    """Notes that have no command, and would otherwise be hidden by a plan's other actions."""
    alike: dict[tuple[str, str], list[tuple[int, Finding]]] = {}
    for at in sorted(range(len(tuning.plans)), key=lambda at: -tuning.weights.fractions[at]):
        for finding in () if tuning.plans[at].is_left_over else tuning.plans[at].findings:
            if finding.rule in _RULES_WITHOUT_COMMAND:
                alike.setdefault((finding.rule, finding.advice), []).append((at, finding))
    return [
        f"{_named(tuning, [*dict.fromkeys(at for at, _ in own)], names)}: {own[0][1].message}. {as_sentence(advice)}"
        for (_, advice), own in alike.items()
    ]


def _first_of(lines: list[str], fractions: list[float], what: str) -> list[str]:
    """The largest come first. Only small ones are left out, and never just one."""
    count = max(_ALWAYS_NAMED, sum(fraction >= COSTLY_FRACTION for fraction in fractions))
    if len(lines) <= count + 1:
        return lines
    rest = f"and {len(lines) - count:,} more {what} {percent(sum(fractions[count:]))} together, and under 1% each"
    return [*lines[:count], rest]


def _left_out(tuning: Tuning, item: LeftOut, names: Sequence[str]) -> str:
    columns = ", ".join(key.expression or key.column for key in item.fix.keys)
    database = f" in {tuning.databases[item.database]}" if len(tuning.databases) > 1 else ""
    text = f"An index on {item.fix.table} ({columns}){database}, {byte_size(item.price.bytes or 0)}."
    text += f" It would save {_amount(tuning, item.saves)} ({_named(tuning, item.plans, names)})"
    if item.verdict is Verdict.SLOWS_WRITES:
        upkeep = _amount(tuning, item.price.upkeep)
        return f"{text}, but maintaining it during {_writes(tuning, item.price, names)} would cost {upkeep}."
    return f"{text}, which is little for its size." if item.verdict is Verdict.TOO_LARGE else f"{text}."
