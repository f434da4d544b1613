"""Why an index can be dropped, and over what time its use was counted."""

from collections.abc import Iterator, Sequence

from explainer.advisor.drops import MIN_IDLE
from explainer.ir import CatalogEntry
from explainer.ir.objects import Period
from explainer.wording.text import counted, listed, short_number, span
from explainer.workload.drops import Drop
from explainer.workload.tuned import Action, Tuning

DROP_CAUTION = (
    "A drop needs an exclusive lock on the table, and invalidates its packages. First make sure that no rare job, "
    "optimization profile or standby needs the index."
)


def drop_reason(tuning: Tuning, action: Action) -> str:
    drop, table = action.drop, action.fix.table
    assert drop
    index, wider, idle, activity = drop.needless
    where = f"In {tuning.databases[action.database]}: " if len(tuning.databases) > 1 else ""
    sentences = [f"{where}{table} ({_columns(index)})"]
    if wider and wider.index_facts:
        name = "the index of a unique key" if wider.index_facts.is_key else str(wider.object)
        is_twin = _columns(wider) == _columns(index)
        sentences[0] += f" is a duplicate of {name}." if is_twin else f" is a prefix of {name} ({_columns(wider)})."
        if idle:
            sentences.append(f"It {_not_used(idle)}.")
        elif activity and activity.scans:
            scans = f"{short_number(activity.scans)} scan{'' if activity.scans == 1 else 's'}"
            sentences.append(f"That index would take over its {scans}{_within(activity.period)}.")
    elif idle:
        sentences[0] += f" {_not_used(idle)}."
    if drop.rows_written:
        sentences.append(f"The table had {short_number(drop.rows_written)} rows written{_within(_written_in(drop))}.")
    return " ".join(sentences)


def _not_used(idle: Period) -> str:
    return f"was not used in the {span(idle.seconds)} from {idle.start.date()} to {idle.end.date()}"


def _written_in(drop: Drop) -> Period | None:
    activity = drop.table_activity
    return activity.period if activity and any(activity.writes.values()) else None


def _within(period: Period | None) -> str:
    return f" in {span(period.seconds)}" if period else ""


def _columns(index: CatalogEntry) -> str:
    keys = index.index_facts.key_columns if index.index_facts else ()
    return ", ".join(f"{key.text} DESC" if key.descending else key.text for key in keys)


def _never_used(drops: Sequence[Drop]) -> str:
    names = listed([str(drop.fix.index) for drop in drops])
    return (
        f"LASTUSED shows no use ever of {counted(len(drops), 'index', 'indexes')} on tables with many writes "
        f"({names}). A drop is advised once CREATE_TIME (from SYSCAT.INDEXES) and CAPTURE_TIME in indexes.csv show "
        f"that an index is at least {MIN_IDLE.days} days old."
    )


def undecided_paragraphs(tuning: Tuning) -> Iterator[tuple[str, list[str]]]:
    """Why some indexes with no scans are not yet advised for dropping."""
    never, drops = list[Drop](), list[Drop]()
    for drop in tuning.undecided:
        activity = drop.needless.activity
        (never if activity and activity.is_never_used and not activity.period else drops).append(drop)
    if never:
        yield _never_used(never), []
    if not drops:
        return
    periods = [activity.period for drop in drops if (activity := drop.needless.activity) and activity.period]
    if periods:
        why = f"their use was counted over only {span(max(period.seconds for period in periods))}"
    else:
        why = "indexes.csv lacks DB_CONN_TIME or CAPTURE_TIME, so the period in which their use was counted is unknown"
    names = listed([str(drop.fix.index) for drop in drops])
    text = f"No scan was counted for {counted(len(drops), 'index', 'indexes')} on tables with many writes ({names})"
    yield f"{text}, but {why}. A drop is advised only after {MIN_IDLE.days} days without use.", []
