"""The difference between plans, as one marked tree or as JSON."""

from collections.abc import Iterator, Sequence

from explainer.ascii import WIDTH, branches, paint, paragraph, wrap
from explainer.compare.changes import Diff, PlanDiff, diff_plans
from explainer.compare.equality import changed_facts
from explainer.compare.marks import Entry, Status
from explainer.compare.pairing import lookalikes
from explainer.compare.shape import Node
from explainer.ir import Plan
from explainer.reports.json import Json, document
from explainer.reports.report import Problem
from explainer.reports.text import location
from explainer.views.checked_plan import joined
from explainer.wording.operators import short_statement
from explainer.wording.text import counted, listed, long_number

_MARKS = {Status.SAME: " ", Status.ADDED: "+", Status.REMOVED: "-", Status.MOVED: ">", Status.CHANGED: "~"}
_ROLES = {Status.ADDED: "added", Status.REMOVED: "removed", Status.MOVED: "note", Status.CHANGED: "warning"}
Files = tuple[str | None, str | None]


def draw_diff(diff: Diff, files: Files = (None, None), colour: bool = False) -> str:
    blocks = [block for change in diff if change.entries for block in change_blocks(change, files, colour)]
    unpaired = [_unpaired(change, files) for change in diff if not change.entries]
    unpaired += _hints(diff)
    counts = _counts(diff)
    others = "".join(f", {counts[name]} {name}" for name in ("added", "gone") if counts[name])
    verdict = f"{counts['changed']} changed{others}" if diff else "the same shape"
    return joined(filter(None, [*blocks, unpaired, [f"{counted(counts['compared'], 'plan')} compared: {verdict}."]]))


def change_blocks(change: PlanDiff, files: Files = (None, None), colour: bool = False) -> Iterator[list[str]]:
    if change.old and change.new:
        title = f"{location(files[0], change.old.line)} -> {location(files[1], change.new.line)}"
        yield [paint(title, "strong", colour), *paragraph([short_statement(change.new, 2 * WIDTH)])]
    yield [*paragraph(change.sentences), *paragraph(_drift(change)), *paragraph(_causes(change))]
    lines = []
    for entry, frame in zip(change.entries, branches([entry.depth for entry in change.entries]), strict=True):
        texts = wrap(
            _entry(entry),
            f"{_MARKS[entry.status]} {frame.first}",
            f"  {frame.more}",
            max(WIDTH, len(frame.first) + 40),
        )
        lines += [paint(text, _ROLES.get(entry.status), colour) for text in texts]
    used = {entry.status for entry in change.entries}
    yield [*lines, f"({', '.join(f'{_MARKS[status]} {status}' for status in _ROLES if status in used)})"]


def _unpaired(change: PlanDiff, files: Files) -> str:
    word, file, plan = ("added", files[1], change.new) if change.new else ("gone", files[0], change.old)
    assert plan is not None
    return f"{word:<5}  {location(file, plan.line)}  {plan.form}  {short_statement(plan, 60)}".rstrip()


def _hints(diff: Diff) -> Iterator[str]:
    gone = [change.old for change in diff if change.old and not change.new]
    added = [change.new for change in diff if change.new and not change.old]
    for old, new in sorted(lookalikes(gone, added), key=lambda pair: pair[1].line):
        sentences = diff_plans([old], [new]).plans[0].sentences or ["Its shape is the same."]
        hint = f"The statement added on line {new.line} may be an edit of the one gone from line {old.line}."
        yield from ["", *paragraph([hint, *sentences])]


def _counts(diff: Diff) -> dict[str, int]:
    paired = [change for change in diff.plans if change.old and change.new]
    return {
        "compared": len(paired),
        "changed": sum(map(bool, paired)),
        "added": sum(change.old is None for change in diff.plans),
        "gone": sum(change.new is None for change in diff.plans),
    }


def _figures(plan: Plan | None) -> dict[str, float | None]:
    if plan is None:
        return {"cost": None, "rows": None}
    root = plan.operators[plan.root]
    top = root if root.rows.text or not root.input_ids else plan.operators[root.input_ids[0]]
    return {"cost": root.cost.value, "rows": top.rows.value}


def _drift(change: PlanDiff) -> Iterator[str]:
    before, after = _figures(change.old), _figures(change.new)
    for name, old in before.items():
        if old is not None and (new := after[name]) is not None:
            percentage = f" ({new / old - 1:+,.0%})" if old else ""
            figures = (
                f"{long_number(old)} -> {long_number(new)}{percentage}"
                if old != new
                else f"{long_number(old)}, as before"
            )
            yield f"{name.capitalize()}: {figures}."


def _causes(change: PlanDiff) -> Iterator[str]:
    causes = [
        "the statement changed" if name == "statement" else f"{name} {old} -> {new}" for name, old, new in change.causes
    ]
    if causes:
        yield f"Likely causes: {listed(causes, 8)}."


def _node(node: Node) -> str:
    facts = dict(node.facts)
    parts = [*node.objects]
    for side in ("from", "to"):
        if side in facts:
            keys = facts.pop(f"{side} keys", "")
            parts.append(f"{side} {facts.pop(side)}{f' on {keys}' if keys else ''}")
    if facts.pop("merge", "no") == "yes":
        parts.append(f"merge on {facts.pop('merge keys')}" if "merge keys" in facts else "merge")
    parts += [f"{name} {value}" for name, value in facts.items() if name != "remote"]
    return f"{node.name}  {', '.join(parts)}".rstrip()


def _entry(entry: Entry) -> str:
    node = entry.new or entry.old
    assert node is not None
    if entry.status is not Status.CHANGED or entry.old is None:
        return _node(node)
    notes = [f"was {_node(entry.old)}"] if _node(entry.old) != _node(node) else []
    notes += [f"remote was {old}; is {new}" for name, old, new in changed_facts(entry.old, node) if name == "remote"]
    return f"{_node(node)}  ({'; '.join(notes)})"


def diff_json(diff: Diff, files: Files, problems: Sequence[Problem]) -> str:
    plans = [_change_json(change, files) for change in diff.plans]
    return document({"changed": bool(diff), "plans": plans, "summary": _counts(diff)}, problems)


def _change_json(change: PlanDiff, files: Files) -> Json:
    def side(plan: Plan | None, file: str | None) -> Json | None:
        return {"file": file, "line": plan.line, "statement": plan.statement, **_figures(plan)} if plan else None

    def node(item: Node | None) -> Json | None:
        return {"name": item.name, "objects": item.objects, "facts": dict(item.facts)} if item else None

    paired = "changed" if change else "same"
    return {
        "status": "added" if change.old is None else "gone" if change.new is None else paired,
        "id": change.id or None,
        "old": side(change.old, files[0]),
        "new": side(change.new, files[1]),
        "sentences": change.sentences,
        "regressions": change.regressions,
        "causes": [{"name": name, "old": old, "new": new} for name, old, new in change.causes],
        "operators": [
            {"depth": entry.depth, "status": entry.status, "old": node(entry.old), "new": node(entry.new)}
            for entry in change.entries
        ],
    }
