"""A workload's actions as a script, in running order."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from explainer import __version__
from explainer.ascii import wrap
from explainer.dialects import DIALECTS
from explainer.ir.actions import CreateIndex, Impact, Stage
from explainer.output.style import Style, joined
from explainer.output.tuning.drops import DROP_CAUTION, drop_reason
from explainer.output.tuning.sentences import (
    caution,
    closing_paragraphs,
    headline,
    plan_names,
    purpose,
    reservations,
    worth,
)
from explainer.workload.databases import Database, is_unknown
from explainer.workload.tuned import Action, Tuning

_LATER = "--later "
_STEPS = {
    Stage.LOOK_UP: "Look up",
    Stage.CLEAN_UP: "Clean up indexes",
    Stage.CREATE: "Create indexes. Each slows writes to its table a little, and locks it at the end of the build",
    Stage.COLLECT: "Collect statistics",
    Stage.REORGANIZE: "Reorganize in place. Each command returns at once, runs in the background, and logs heavily",
}
_NOT_RUN = {
    Impact.ONLINE: f"Later, once the REORGs have ended. To get these as a script: sed -n 's/^{_LATER}//p' tune.sql",
    Impact.SESSION: "For the application's own connection. In this script they would change nothing",
    Impact.BLOCKING: "Not run: these block access to a table for a while. Keep them for a maintenance window",
    Impact.DATABASE: "Not run: these change other statements too. Try them on a test system, and note the old value",
}


def _databases(tuning: Tuning) -> list[Database]:
    """First the database whose runnable commands address most of the workload. An unidentified one comes last."""
    workload_fractions = dict.fromkeys(sorted(action.database for action in tuning.actions), 0.0)
    for action in tuning.actions:
        workload_fractions[action.database] += action.share if _step(action)[1] else 0
    return sorted(
        workload_fractions, key=lambda database: (is_unknown(database, tuning.databases), -workload_fractions[database])
    )


def _comment(text: str) -> list[str]:
    return wrap(text, "-- ", "-- ")


def write_sql(tuning: Tuning, style: Style) -> str:
    names, databases = plan_names(tuning), _databases(tuning)
    head = [f"explainer {__version__} tune: {headline(tuning)}", *reservations(tuning, style)]
    if databases and not any(_step(action)[1] for action in tuning.actions):
        head.append("No line of this script runs: each command is commented out, below the reason.")
    elif databases:
        head.append(
            "The commands that are not commented out run online: they do not block readers or writers. "
            "They add load, so choose a quiet hour."
        )
        if len(tuning.databases) > 1:
            head.append(f"Only the commands for {tuning.databases[databases[0]]} are run.")
        name = databases[0].name or "YOURDB"
        head += [line.replace("YOURDB", name) for line in DIALECTS[databases[0].dialect].script_head]
    blocks = [[line for text in head for line in _comment(text)]]
    for database in databases:
        # The script runs in one connection.
        foreign = "" if database == databases[0] else f"Not run, since these are for {tuning.databases[database]}. "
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
    if action.drop:
        return f"Not run: these indexes are unused or redundant, and only slow writes. {DROP_CAUTION}", False
    runs = action.impact is Impact.ONLINE and not action.waits
    return _STEPS[action.fix.stage] if runs else _NOT_RUN[action.impact], runs


def _script_block(tuning: Tuning, actions: list[Action], names: Sequence[str], mark: str) -> Iterator[str]:
    first = actions[0]
    # The heading already gives the caution of an online command.
    is_in_heading = first.impact is Impact.ONLINE and not first.spelling.condition
    warning = (
        ""
        if is_in_heading and not getattr(first.fix, "has_groups", isinstance(first.fix, CreateIndex))
        else caution(actions)
    )
    if first.drop:
        yield from _comment(drop_reason(tuning, first))
    else:
        yield from _comment(f"{purpose(tuning, first, names)} {worth(tuning, first, names)} {warning}".rstrip())
    yield from (f"-- Undo: {action.undo};" for action in actions if action.undo)
    for action in actions:
        for line in DIALECTS[action.dialect].in_script(action.fix, action.spelling):
            yield line if line.startswith("-- ") else f"{mark}{line}"
