"""The difference between plans, as one marked tree or as JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence

from explainer.ascii import WIDTH, branches, paint, paragraph, wrap
from explainer.compare.equality import changed_facts
from explainer.compare.matching import DiffLine, Status
from explainer.compare.pairing import lookalikes
from explainer.compare.shape import ShapeNode
from explainer.findings import Level
from explainer.ir import Plan
from explainer.output.findings import tag
from explainer.output.json import Json, document
from explainer.output.style import Style, joined
from explainer.output.timing import PACES, statement_json, tally, timing_blocks, workload_json
from explainer.wording.operators import short_statement
from explainer.wording.text import counted, growth, listed, location, long_number, shortened, telling_names
from explainer.workload import CheckedPlan
from explainer.workload.comparison import Diff, PlanDiff, compare
from explainer.workload.guard import old_notes
from explainer.workload.outcome import Problem
from explainer.workload.timing import timing_of

_MARKS = {Status.SAME: " ", Status.ADDED: "+", Status.REMOVED: "-", Status.MOVED: ">", Status.CHANGED: "~"}
_SHORT_FORMS = {
    "join predicate no": "no join predicate",
    "keys none": "no keys",
    "eliminates partitions yes": "eliminates partitions",
    "eliminates partitions no": "all data partitions",
}
_ROLES = {Status.ADDED: "added", Status.REMOVED: "removed", Status.MOVED: "note", Status.CHANGED: "warning"}


def draw_diff(diff: Diff, style: Style) -> str:
    reported = [change for change in diff.plans if is_reported(change)]
    blocks = [block for change in reported for block in change_blocks(change, style.colour, style.width)]
    unpaired = [_unpaired(change) for change in diff if not ((change.old and change.new) or change.crosses_the_top)]
    overview = _overview(reported, style) if diff.plans[1:] else []
    clock = timing_blocks(timing, style) if (timing := timing_of(diff)) else ()
    ending = wrap(summary(diff), width=style.width)
    return joined(filter(None, [*clock, overview, *blocks, [*unpaired, *_hints(diff)], ending]))


def is_reported(change: PlanDiff) -> bool:
    return bool(change.old and change.new and (change or change.cost_jumped or change.remarks or change.not_compared))


def verdict(change: PlanDiff) -> str:
    return "worse" if change.is_worse else "better" if change.is_better else "changed" if change else "same"


def _overview(changes: list[PlanDiff], style: Style) -> list[str]:
    names = telling_names([(change.after.file, change.after.plan.line) for change in changes if change.after])
    width = max(map(len, names), default=0)
    lines = []
    for change, name in zip(changes, names, strict=True):
        ratio = growth(1, change.cost_ratio or 1).strip(" ()") if abs((change.cost_ratio or 1) - 1) >= 0.01 else ""
        worst = [*change.sentences[: len(change.regressions)], *change.sentences[::-1][: len(change.new_faults)]]
        gist = [*worst, *change.sentences, *change.remarks, change.not_compared or "The shape is the same."][0]
        start = f"{name:<{width}}  {f'cost {ratio}' if ratio else '':<18}  "
        drift = ("costlier" if (change.cost_ratio or 1) > 1 else "cheaper") if change.cost_jumped and not change else ""
        word = paint(f"{drift or verdict(change):<8}", "error" if change.is_worse else None, style.colour)
        lines.append(f"{word}  {start}{shortened(gist, max(style.width - len(start) - 10, 30))}")
    return lines


def summary(diff: Diff) -> str:
    counts = _counts(diff)
    kinds = {name: counts[name] for name in ("worse", "better")}
    kinds["neither better nor worse"] = counts["changed"] - sum(kinds.values())
    split = ", ".join(f"{count} {name}" for name, count in kinds.items() if count)
    changed = f"{counts['changed']} changed" + (f" ({split})" if counts["worse"] or counts["better"] else "")
    unpaired = Counter(unpaired_word(change) for change in diff.plans if not (change.old and change.new))
    others = ", ".join(f"{count} {word}" for word, count in sorted(unpaired.items()))
    others = f"; {others}" if others else ""
    text = f"{counted(counts['compared'], 'plan')} compared: {f'{changed}{others}' if diff else 'the same shape'}."
    return f"{text} {tally(timing)}".rstrip() if (timing := timing_of(diff)) else text


def unpaired_word(change: PlanDiff) -> str:
    return PACES[change.time.pace] if change.time and change.crosses_the_top else "added" if change.after else "gone"


def change_title(change: PlanDiff) -> str:
    return " -> ".join(location(side.file, side.plan.line) for side in (change.before, change.after) if side)


def change_paragraphs(change: PlanDiff) -> list[str]:
    sentences = change.sentences or ["The shape is the same" + (", but not the cost." if change.cost_jumped else ".")]
    if change.is_further_section:
        sentences = ["The statement has gained this section.", *sentences]
    # The cost is left out here, since the figures below give it.
    remarks = [
        *(text for text in change.remarks if not text.startswith("The cost")),
        *filter(None, [change.not_compared]),
    ]
    return [
        text
        for part in (sentences, remarks, _new_notes(change), _drift(change), _causes(change))
        if (text := " ".join(part))
    ]


def change_blocks(change: PlanDiff, colour: bool = False, width: int = WIDTH) -> Iterator[list[str]]:
    if change.old and change.new:
        statement = short_statement(change.new, 2 * width)
        yield [paint(change_title(change), "strong", colour), *wrap(statement, "", "", width)]
    yield [line for text in change_paragraphs(change) for line in wrap(text, "", "", width)]
    if change.entries:
        yield _marked_tree(change, colour, width)


def _marked_tree(change: PlanDiff, colour: bool, width: int) -> list[str]:
    lines = []
    for entry, frame in zip(change.entries, branches([entry.depth for entry in change.entries]), strict=True):
        texts = wrap(
            _entry(entry),
            f"{_MARKS[entry.status]} {frame.first}",
            f"  {frame.more}",
            max(width, len(frame.first) + 40),
        )
        lines += [paint(text, _ROLES.get(entry.status), colour) for text in texts]
    used = {entry.status for entry in change.entries}
    return [*lines, f"({', '.join(f'{_MARKS[status]} {status}' for status in _ROLES if status in used)})"]


def _unpaired(change: PlanDiff) -> str:
    word, side = ("added", change.after) if change.after else ("gone", change.before)
    assert side is not None
    return f"{word:<5}  {location(side.file, side.plan.line)}  {side.plan.form}  {side.statement(60)}".rstrip()


def _hints(diff: Diff) -> Iterator[str]:
    changes = [change for change in diff if not change.crosses_the_top]
    gone = [change.before for change in changes if change.before and not change.after]
    added = [change.after for change in changes if change.after and not change.before]
    pairs = lookalikes(*({index: side.plan for index, side in enumerate(sides)} for sides in (gone, added)))
    for old, new in sorted(((gone[old], added[new]) for old, new in pairs), key=lambda pair: pair[1].plan.line):
        sentences = compare([old], [new])[0].sentences or ["Its shape is the same."]
        hint = f"The statement added on line {new.plan.line} may be an edit of the one gone from line {old.plan.line}."
        yield from ["", *paragraph([hint, *sentences])]


def _counts(diff: Diff) -> dict[str, int]:
    paired = [change for change in diff.plans if change.old and change.new]
    return {
        "compared": len(paired),
        "changed": sum(map(bool, paired)),
        "worse": sum(change.is_worse for change in paired),
        "better": sum(change.is_better for change in paired),
        "added": sum(change.old is None for change in diff.plans),
        "gone": sum(change.new is None for change in diff.plans),
    }


def _figures(plan: Plan | None) -> dict[str, float | None]:
    if plan is None:
        return {"cost": None, "rows": None}
    root = plan.operators[plan.root]
    top = root if root.rows.text or not root.input_ids else plan.operators[root.input_ids[0]]
    return {"cost": root.cost.value, "rows": top.rows.value}


def _new_notes(change: PlanDiff) -> Iterator[str]:
    if change.entries and change.before and change.after:
        old = list(old_notes(change.before, change.after))
        notes = [item for item in change.after.findings if item.level is Level.NOTE and not item.unverified]
        gained = dict.fromkeys(tag(item) for item in notes if item not in old)
        had = {tag(item) for item in change.before.findings if not item.unverified}
        if only := [name for name in gained if name not in had]:
            yield f"Only the new plan has {listed(only)}; explainer check says why."
        if elsewhere := [name for name in gained if name in had]:
            yield f"Both plans have {listed(elsewhere)}, the new one in another place."


def _drift(change: PlanDiff) -> Iterator[str]:
    before, after = (
        {**_figures(side.plan), "cost": side.analysis.total_cost} if side else _figures(None)
        for side in (change.before, change.after)
    )
    for name, old in before.items():
        if old is not None and (new := after[name]) is not None:
            unit = f" {change.after.analysis.dialect.cost_unit}".rstrip() if name == "cost" and change.after else ""
            since = f"{unit}, as before" if old == new else f" -> {long_number(new)}{unit}{growth(old, new)}"
            yield f"{name.capitalize()}: {long_number(old)}{since}."
    # The list of changes gives this ratio, which would otherwise seem to contradict the costs above.
    ratio, old, new = change.cost_ratio, before["cost"], after["cost"]
    if ratio and old and new and abs(ratio - 1) >= 0.01 and not 0.9 < ratio * old / new < 1.1:
        yield f"Cost up to the row limit: {growth(1, ratio).strip(' ()')}."


def _causes(change: PlanDiff) -> Iterator[str]:
    if not change.is_unrelated and (causes := [str(cause) for cause in change.causes]):
        yield f"Likely causes: {listed(causes, 8)}."


def _node(node: ShapeNode) -> str:
    facts = node.facts.printed()
    parts = [*node.objects]
    for side in ("from", "to"):
        if side in facts:
            keys = facts.pop(f"{side} keys", "")
            parts.append(f"{side} {facts.pop(side)}{f' on {keys}' if keys else ''}")
    if facts.pop("merge", "no") == "yes":
        parts.append(f"merge on {facts.pop('merge keys')}" if "merge keys" in facts else "merge")
    parts += [f"{name} {value}" for name, value in facts.items() if name != "remote"]
    parts = [_SHORT_FORMS.get(part, part) for part in parts if part != "join predicate yes"]
    return f"{node.name}  {', '.join(parts)}".rstrip()


def _entry(entry: DiffLine) -> str:
    node = entry.new or entry.old
    assert node is not None
    if entry.status is not Status.CHANGED or entry.old is None:
        return _node(node)
    notes = [f"was {_node(entry.old)}"] if _node(entry.old) != _node(node) else []
    notes += [f"remote was {old}; is {new}" for name, old, new in changed_facts(entry.old, node) if name == "remote"]
    return f"{_node(node)}  ({'; '.join(notes)})"


def diff_json(diff: Diff, problems: Sequence[Problem]) -> str:
    plans = [_change_json(change) for change in diff.plans]
    time = workload_json(timing) if (timing := timing_of(diff)) else None
    return document({"changed": bool(diff), "plans": plans, "summary": _counts(diff), "time": time}, problems)


def _change_json(change: PlanDiff) -> Json:
    def side(checked: CheckedPlan | None) -> Json | None:
        if not checked:
            return None
        return {
            "file": checked.file,
            "line": checked.plan.line,
            "statement": checked.plan.statement,
            **_figures(checked.plan),
        }

    def node(item: ShapeNode | None) -> Json | None:
        return {"name": item.name, "objects": item.objects, "facts": item.facts.printed()} if item else None

    paired = "changed" if change else "same"
    return {
        "status": "added" if change.old is None else "gone" if change.new is None else paired,
        "id": change.id or None,
        "old": side(change.before),
        "new": side(change.after),
        "sentences": change.sentences,
        "regressions": change.regressions,
        "verdict": verdict(change) if change.old and change.new else None,
        "remarks": [*change.remarks, *filter(None, [change.not_compared])],
        "time": statement_json(change.time) if change.time else None,
        "causes": [{"name": name, "old": old, "new": new} for name, old, new in change.causes],
        "operators": [
            {"depth": entry.depth, "status": entry.status, "old": node(entry.old), "new": node(entry.new)}
            for entry in change.entries
        ],
    }
