"""A workload's actions: as a ranked list, as a script, and for programs."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from explainer import __version__
from explainer.ascii import paint, wrap
from explainer.dialects import DIALECTS
from explainer.ir.actions import CreateIndex, Impact, Stage
from explainer.output.style import Style, joined
from explainer.wording.text import counted, listed, percent, span, telling_names
from explainer.workload.databases import Database, is_unknown
from explainer.workload.outcome import FileNotice
from explainer.workload.tuning import Action, Tuning

_MOST_LISTED, _MOST_RECURRING, _MOST_UNHELPED = 15, 5, 8
_MEASURES = {
    "seconds": "{} of run time",
    "cpu_seconds": "{} of CPU time",
    "rows_read": "weighed by the rows that they read",
    "executions": "weighed by executions times estimated cost",
    "": "weighed by estimated cost",
}
_LATER = "--later "
_STEPS = {
    Stage.LOOK_UP: "Look up",
    Stage.CLEAN_UP: "Clean up indexes",
    Stage.CREATE: "Create indexes. Each slows writes to its table a little, and locks it just before it ends",
    Stage.COLLECT: "Collect statistics",
    Stage.REORGANIZE: "Reorganize in place. Each command returns at once, goes on in the background, and logs much",
}
_NOT_RUN = {
    Impact.ONLINE: f"Later, once the REORGs have ended. To get these as a script: sed -n 's/^{_LATER}//p' tune.sql",
    Impact.SESSION: "For the application's own connection. In this script they would change nothing",
    Impact.BLOCKING: "Not run: these take a table away for a while. Keep them for a maintenance window",
    Impact.DATABASE: "Not run: these change other statements too. Try them on a test system, and note the old value",
}


def plan_names(tuning: Tuning) -> list[str]:
    return telling_names([(plan.file, plan.line) for plan in tuning.plans])


def _with_statement(tuning: Tuning, at: int, names: Sequence[str]) -> str:
    return names[at] + f" ({tuning.plans[at].statement})" * bool(tuning.plans[at].statement)


def headline(tuning: Tuning) -> str:
    count = len(tuning.ranked)
    weighed = f"{counted(len(tuning.plans), 'plan')}, {_MEASURES[tuning.measure].format(span(tuning.total))}."
    if tuning.plans and all(plan.is_left_over for plan in tuning.plans):
        return f"{counted(len(tuning.plans), 'plan')}, and none of the latest capture."
    if not count:
        return f"{weighed} No command is called for."
    return f"{weighed} {counted(count, 'action')} touch{'es' * (count == 1)} {percent(tuning.share)} of it."


def reservations(tuning: Tuning, style: Style) -> Iterator[str]:
    if unread := sum(not isinstance(problem, FileNotice) for problem in style.problems):
        yield f"{counted(unread, 'input')} could not be read, so advice may be missing."
    if doubtful := [name for name, plan in zip(plan_names(tuning), tuning.plans, strict=True) if plan.is_doubtful]:
        yield f"Advice may be missing for {listed(doubtful)}, whose text is cut or doubtful: see explainer check."
    if len(tuning.databases) > 1:
        titles = sorted(tuning.databases.values())
        yield f"The plans are of {len(titles)} databases, which are tuned apart: {listed(titles, len(titles))}."
    if left := [name for name, plan in zip(plan_names(tuning), tuning.plans, strict=True) if plan.is_left_over]:
        yield (
            f"No advice is given for {counted(len(left), 'plan')} left from an earlier capture, which may no longer "
            f"be in use: {listed(left)}."
        )
    if unmeasured := sum(not plan.metrics and not plan.is_left_over for plan in tuning.plans) * bool(tuning.measure):
        yield f"{counted(unmeasured, 'plan')} without metrics weigh{'s' * (unmeasured == 1)} nothing."
    if style.renamed:
        yield "The names are stand-ins, so no command will run as it stands."
    elif style.masked:
        yield "The literals are masked, so advice that depends on them is missing."


def purpose(tuning: Tuning, action: Action, names: Sequence[str]) -> str:
    """The note of the weightiest plan that it serves, and the other plans."""
    first, *others = dict.fromkeys(use.plan for use in action.uses)
    finding = action.uses[0].finding
    is_beside = isinstance(action.fix, CreateIndex) and finding.fixes[0].table != action.fix.table
    beside = f" {action.fix.table} is read in the same join, and needs its index too." * is_beside
    more = f" Also for {listed([names[at] for at in others], 5)}." if others else ""
    return f"{where(tuning, action)}{_with_statement(tuning, first, names)}: {finding.message}.{beside}{more}"


def where(tuning: Tuning, action: Action) -> str:
    """The start of a sentence that goes on with the plans that an action serves."""
    return f"In {tuning.databases[action.database]}, for " if len(tuning.databases) > 1 else ""


def caution(actions: Sequence[Action]) -> str:
    last = actions[-1]
    remark, condition = last.spelling.caution, last.spelling.condition
    sentences = [
        f"only if {condition}" * bool(condition),
        remark if last.impact.is_safe else f"it {remark}",
        "run it once the table's REORG has ended" * last.waits,
    ]
    return " ".join(f"{text[0].upper()}{text[1:]}." for text in sentences if text)


def closing_paragraphs(tuning: Tuning, names: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    if unhelped := [
        f"{_with_statement(tuning, at, names)}, {percent(share)}: {reason}".rstrip(": ")
        for at, share, reason in tuning.unhelped
    ]:
        rest = [f"and {len(unhelped) - _MOST_UNHELPED} more"] if unhelped[_MOST_UNHELPED:] else []
        total = percent(sum(item.share for item in tuning.unhelped))
        yield f"No safe command helps these costly plans, {total} of the workload:", [*unhelped[:_MOST_UNHELPED], *rest]
    if failing := [names[at] for at in tuning.failing]:
        yield f"explainer check has an error or a warning for {listed(failing)}.", []


def write_text(tuning: Tuning, style: Style) -> str:
    names, ranked, width = plan_names(tuning), tuning.ranked, style.width
    blocks = [wrap(" ".join([headline(tuning), *reservations(tuning, style)]), width=width)]
    for number, actions in enumerate(ranked[:_MOST_LISTED], 1):
        first = actions[0]
        lead = f"{number:>2}. {percent(first.share):>4}  {first.impact:<8}  "
        role = "strong" if first.impact.is_safe else "warning"
        block = [
            f"{lead if action is first else ' ' * len(lead)}{paint(f'{action.command};', role, style.colour)}"
            for action in actions
        ]
        block += wrap(f"{purpose(tuning, first, names)} {caution(actions)}".rstrip(), " " * 10, " " * 10, width)
        blocks.append(block + [f"{' ' * 10}undo: {action.undo};" for action in actions if action.undo])
    if rest := ranked[_MOST_LISTED:]:
        blocks.append(
            [f"And {len(rest):,} more, of {percent(rest[0][0].share)} or less each. --format sql has them all."]
        )
    for heading, items in closing_paragraphs(tuning, names):
        blocks.append(
            [*wrap(heading, width=width), *(line for item in items for line in wrap(item, "  ", "    ", width))]
        )
    if ranked and not rest:
        blocks.append(["--format sql writes these as a script, in running order."])
    return joined(blocks)


def recurring_lines(tuning: Tuning) -> Iterator[str]:
    """The actions that several plans want."""
    wanted = [(len({use.plan for use in action.uses}), action) for action in tuning.actions if action.impact.is_safe]
    recurring = sorted((pair for pair in wanted if pair[0] > 1), key=lambda pair: (-pair[0], -pair[1].share))
    yield from ["Advice that recurs:"] if recurring else []
    yield from (
        f"{counted(count, 'plan'):>11}: {action.command};{_remark(tuning, action)}"
        for count, action in recurring[:_MOST_RECURRING]
    )
    if rest := recurring[_MOST_RECURRING:]:
        yield f"And {len(rest):,} more, which explainer tune lists."


def _remark(tuning: Tuning, action: Action) -> str:
    remarks = [f"in {tuning.databases[action.database]}"] if len(tuning.databases) > 1 else []
    remarks += ["after its REORG"] if action.waits else []
    return f" -- {', '.join(remarks)}" if remarks else ""


def _databases(tuning: Tuning) -> list[Database]:
    """First the one whose commands a script can do most with. Plans that may be of any of several come last."""
    shares = dict.fromkeys(sorted(action.database for action in tuning.actions), 0.0)
    for action in tuning.actions:
        shares[action.database] += action.share * _step(action)[1]
    return sorted(shares, key=lambda database: (is_unknown(database, tuning.databases), -shares[database]))


def _comment(text: str) -> list[str]:
    return wrap(text, "-- ", "-- ")


def write_sql(tuning: Tuning, style: Style) -> str:
    names, databases = plan_names(tuning), _databases(tuning)
    head = [f"explainer {__version__} tune: {headline(tuning)}", *reservations(tuning, style)]
    if databases and not any(_step(action)[1] for action in tuning.actions):
        head.append("No line of this script runs: each command is a comment, under the reason why.")
    elif databases:
        head.append("The lines that run are online: readers and writers go on. They add load, so choose a quiet hour.")
        if len(tuning.databases) > 1:
            head.append(f"They are for {tuning.databases[databases[0]]} alone.")
        name = databases[0].name or "YOURDB"
        head += [line.replace("YOURDB", name) for line in DIALECTS[databases[0].dialect].script_head]
    blocks = [[line for text in head for line in _comment(text)]]
    for database in databases:
        # The script runs in one connection.
        foreign = "" if database == databases[0] else f"For {tuning.databases[database]}, and so not run. "
        own = (action for action in tuning.actions if action.database == database)
        for (heading, runs), actions in groupby(own, _step):
            blocks.append([f"-- {'=' * 97}", *_comment(f"{foreign}{heading}")])
            for _, commands in groupby(actions, lambda action: action.fix):
                mark = "-- " if foreign else "" if runs else _LATER if heading == _NOT_RUN[Impact.ONLINE] else "-- "
                blocks.append([*_script_block(tuning, [*commands], names, mark)])
    for heading, items in closing_paragraphs(tuning, names):
        blocks.append([*_comment(heading), *(line for item in items for line in wrap(item, "--   ", "--     "))])
    return joined(blocks)


def _step(action: Action) -> tuple[str, bool]:
    """Its heading in a script, and whether the script runs it."""
    runs = action.impact is Impact.ONLINE and not action.waits
    return _STEPS[action.fix.stage] if runs else _NOT_RUN[action.impact], runs


def _script_block(tuning: Tuning, actions: list[Action], names: Sequence[str], mark: str) -> Iterator[str]:
    first = actions[0]
    is_told = first.impact is Impact.ONLINE and not first.spelling.condition  # By its heading, or by its own tests.
    warning = (
        "" if is_told and not getattr(first.fix, "has_groups", isinstance(first.fix, CreateIndex)) else caution(actions)
    )
    yield from _comment(f"{percent(first.share)} of the workload. {purpose(tuning, first, names)} {warning}".rstrip())
    yield from (f"-- Undo: {action.undo};" for action in actions if action.undo)
    for action in actions:
        for line in DIALECTS[action.dialect].in_script(action.fix, action.spelling):
            yield line if line.startswith("-- ") else f"{mark}{line}"


def write_json(tuning: Tuning, style: Style) -> str:
    from explainer.output.json import document

    keys = ("command", "impact", "undo", "files", "share", "waits", "dialect")
    plans = tuning.plans
    content: dict[str, object] = {
        "actions": [
            {
                **{key: getattr(action, key) for key in keys},
                "database": tuning.databases[action.database],
                "caution": caution([action]),
            }
            for action in tuning.actions
        ],
        "unhelped": [
            {"file": plans[at].file, "line": plans[at].line, "share": share, "reason": reason}
            for at, share, reason in tuning.unhelped
        ],
        "left_over": [plan.file for plan in plans if plan.is_left_over],
        "summary": {"plans": len(plans), "share": tuning.share, "weighed_by": tuning.measure or "cost"},
    }
    return document(content, style.problems)
