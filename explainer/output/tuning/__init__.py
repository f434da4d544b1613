"""A workload's actions: as a ranked list, and for programs."""

from collections.abc import Iterator

from explainer.ascii import paint, wrap
from explainer.output.style import Style, joined
from explainer.output.tuning.drops import DROP_CAUTION, drop_reason
from explainer.output.tuning.sentences import (
    caution,
    closing_paragraphs,
    headline,
    plan_names,
    purpose,
    reservations,
    saving,
    worth,
)
from explainer.output.tuning.traffic import traffic_lines
from explainer.wording.text import counted
from explainer.workload.tuned import COSTLY_FRACTION, Action, Tuning

_ALWAYS_LISTED, _MAX_RECURRING, _MAX_DROPS = 15, 5, 5
_HEADINGS = "   SAVES  IMPACT    COMMAND"


def write_text(tuning: Tuning, style: Style) -> str:
    names, ranked, width = plan_names(tuning), tuning.ranked, style.width
    blocks = [wrap(" ".join([headline(tuning), *reservations(tuning, style)]), width=width)]
    shown = [
        own for at, own in enumerate(ranked) if at < _ALWAYS_LISTED or own[0].share >= COSTLY_FRACTION or own[0].change
    ]
    for number, actions in enumerate(shown, 1):
        first = actions[0]
        lead = f"{number:>2}. {saving(first):>4}  {first.impact:<8}  "
        role = "strong" if first.impact.is_safe else "warning"
        block = [_HEADINGS] if number == 1 else []
        block += [
            f"{lead if action is first else ' ' * len(lead)}{paint(f'{action.command};', role, style.colour)}"
            for action in actions
        ]
        for text in (purpose(tuning, first, names), f"{worth(tuning, first, names)} {caution(actions)}".rstrip()):
            block += wrap(text, " " * 10, " " * 10, width)
        blocks.append(block + [f"{' ' * 10}undo: {action.undo};" for action in actions if action.undo])
    if rest := len(ranked) - len(shown):
        blocks.append([f"And {counted(rest, 'smaller action')}, under 1% each. --format sql has them all."])
    blocks += _drop_blocks(tuning, style)
    if traffic := traffic_lines(tuning, width):
        blocks.append(traffic)
    for heading, items in closing_paragraphs(tuning, names):
        blocks.append(
            [*wrap(heading, width=width), *(line for item in items for line in wrap(item, "  ", "    ", width))]
        )
    if (ranked or tuning.drops) and not rest and len(tuning.drops) <= _MAX_DROPS:
        blocks.append(["--format sql writes these as a script, in the order to run them."])
    return joined(blocks)


def _drop_blocks(tuning: Tuning, style: Style) -> Iterator[list[str]]:
    if drops := tuning.drops:
        yield wrap(f"Unused or redundant indexes, which only slow writes. {DROP_CAUTION}", width=style.width)
    for action in drops[:_MAX_DROPS]:
        yield [
            f"{' ' * 10}{action.impact:<8}  {paint(f'{action.command};', 'warning', style.colour)}",
            *wrap(drop_reason(tuning, action), " " * 10, " " * 10, style.width),
            f"{' ' * 10}undo: {action.undo};",
        ]
    if rest := drops[_MAX_DROPS:]:
        yield [f"And {len(rest):,} more to drop. --format sql has them all."]


def recurring_lines(tuning: Tuning) -> Iterator[str]:
    """The actions that several plans want."""
    wanted = [(len({use.plan for use in action.uses}), action) for action in tuning.actions if action.impact.is_safe]
    recurring = sorted((pair for pair in wanted if pair[0] > 1), key=lambda pair: (-pair[0], -pair[1].share))
    yield from ["Advice for several plans:"] if recurring else []
    yield from (
        f"{counted(count, 'plan'):>11}: {action.command};{_remark(tuning, action)}"
        for count, action in recurring[:_MAX_RECURRING]
    )
    if rest := recurring[_MAX_RECURRING:]:
        yield f"And {len(rest):,} more, which explainer tune lists."


def _remark(tuning: Tuning, action: Action) -> str:
    remarks = [f"in {tuning.databases[action.database]}"] if len(tuning.databases) > 1 else []
    remarks += ["after its REORG"] if action.waits else []
    return f" -- {', '.join(remarks)}" if remarks else ""


def write_json(tuning: Tuning, style: Style) -> str:
    from explainer.output.json import document

    keys = ("command", "impact", "undo", "files", "share", "saves", "bytes", "waits", "dialect")
    plans = tuning.plans
    content: dict[str, object] = {
        "actions": [
            {
                **{key: getattr(action, key) for key in keys},
                "database": tuning.databases[action.database],
                "caution": caution([action]),
                **({"reason": drop_reason(tuning, action)} if action.drop else {}),
            }
            for action in tuning.actions
        ],
        "unhelped": [
            {"file": plans[at].file, "line": plans[at].line, "share": fraction, "reason": reason}
            for at, fraction, reason in tuning.unhelped
        ],
        "left_out": [
            {
                "table": str(item.fix.table),
                "columns": [key.expression or key.column for key in item.fix.keys],
                "reason": item.verdict.name.lower(),
                "saves": item.saves,
                "upkeep": item.price.upkeep,
                "bytes": item.price.bytes,
                "files": [plans[at].file for at in item.plans],
            }
            for item in tuning.left_out
        ],
        "left_over": [plan.file for plan in plans if plan.is_left_over],
        "summary": {
            "plans": len(plans),
            "share": tuning.workload_fraction,
            "saves": tuning.saves,
            "weighed_by": tuning.weights.measure or "cost",
        },
    }
    return document(content, style.problems)
