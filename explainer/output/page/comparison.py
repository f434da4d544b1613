"""What the page knows about two versions of a plan: the verdict, and what became of each operator."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from explainer.compare.equality import changed_facts
from explainer.compare.facts import SPELLINGS, fact_text
from explainer.compare.matching import DiffLine, Status
from explainer.compare.pairing import lookalikes
from explainer.compare.shape import ShapeNode
from explainer.ir import Operator, Shows
from explainer.output.columns import cells, informative, read_in_all_runs
from explainer.output.difference import change_paragraphs, unpaired_word, verdict
from explainer.output.json import Json
from explainer.output.page.changed_text import changed_spans, texts_of
from explainer.properties import Analysis
from explainer.wording.text import growth, short_number
from explainer.workload import CheckedPlan
from explainer.workload.comparison import PlanDiff

_ARROW = " \N{RIGHTWARDS ARROW} "
# The total cost is left out: it is for one run, so an operator that now runs a million times would look cheaper.
_COLUMNS = ["READS", "ROWS", "ACTUAL", "RUNS", "OWN COST", "SHARE"]
_NOTABLE_FACTOR = 2
_MIN_COST_FRACTION = 0.05
_VERDICT_ORDER = (
    "worse",
    "costlier",
    "changed",
    "better",
    "cheaper",
    "added",
    "gone",
    "only_after",
    "only_before",
    "same",
)


class Verdict(NamedTuple):
    kind: str  # Its CSS class.
    label: str


class Change(NamedTuple):
    diff: PlanDiff
    verdict: Verdict
    cost: str
    gist: str  # One sentence, for the list of plans.
    regressions: list[str]
    paragraphs: list[str]
    edit_of: int | None  # For an added plan, the position of a removed one with a similar statement.


class _Side(NamedTuple):
    analysis: Analysis
    texts: dict[int, list[str]]  # The predicates and remote statement of each operator, by its id.


class _Match(NamedTuple):
    status: Status = Status.SAME
    link: int | None = None  # A number that an operator shares with its partner in the other plan.
    partner: Operator | None = None
    facts: Sequence[str] = ()


def sides(diff: PlanDiff) -> dict[str, CheckedPlan]:
    return {name: side for name, side in (("old", diff.before), ("new", diff.after)) if side}


def changes(diffs: Sequence[PlanDiff]) -> list[Change]:
    gone = {at: diff.old for at, diff in enumerate(diffs) if diff.old and not diff.new and not diff.crosses_the_top}
    added = {at: diff.new for at, diff in enumerate(diffs) if diff.new and not diff.old}
    edited = {new: old for old, new in lookalikes(gone, added)}
    return [_change(diff, edited.get(at)) for at, diff in enumerate(diffs)]


def _change(diff: PlanDiff, edit_of: int | None) -> Change:
    faults = diff.sentences[len(diff.sentences) - len(diff.new_faults) :]
    worse = [*diff.regressions, *faults]
    first, *rest = change_paragraphs(diff)
    for sentence in worse:
        first = first.replace(sentence, "", 1)
    gist = [*worse, *diff.sentences, *diff.remarks, ""][0] if diff.old and diff.new else ""
    return Change(diff, _verdict(diff), _cost(diff), gist, worse, [*filter(None, [first.strip(), *rest])], edit_of)


def verdict_counts(changes: Sequence[Change]) -> list[tuple[Verdict, int]]:
    counts = Counter(change.verdict for change in changes)
    return sorted(counts.items(), key=lambda item: _VERDICT_ORDER.index(item[0].kind))


def _verdict(diff: PlanDiff) -> Verdict:
    if not (diff.old and diff.new):
        if diff.crosses_the_top:
            return Verdict("only_after" if diff.new else "only_before", unpaired_word(diff))
        return Verdict("added" if diff.new else "gone", unpaired_word(diff))
    if diff or not diff.cost_moved:
        return Verdict(verdict(diff), verdict(diff))
    label = "costlier" if (diff.cost_ratio or 0) > 1 else "cheaper"
    return Verdict(label, label)


def _cost(diff: PlanDiff) -> str:
    costs = [side.analysis.total_cost for side in sides(diff).values()]
    known = [cost for cost in costs if cost is not None]
    if known != costs:
        return ""
    texts = dict.fromkeys(map(short_number, known))
    return _ARROW.join(texts) + (growth(*known) if len(texts) > 1 else "")


def side_by_side(diff: PlanDiff) -> Json:
    """The columns, and for each side one mark for each visit of its plan's walk."""
    if not (diff.before and diff.after):
        return {}
    old, new = diff.before.analysis, diff.after.analysis
    rows = [cells(analysis, operator) for analysis in (old, new) for operator in analysis.operators]
    # A graph shows no predicates, which must not look as if they were removed.
    have_texts = Shows.PREDICATES in old.plan.shows & new.plan.shows
    before, after = (
        _Side(analysis, {op.id: texts_of(analysis, op) if have_texts else [] for op in analysis.operators})
        for analysis in (old, new)
    )
    return {
        "columns": informative(_COLUMNS, rows),
        "marks": {"old": [*_marks(diff, before, after, False)], "new": [*_marks(diff, after, before, True)]},
    }


def _marks(diff: PlanDiff, own: _Side, other: _Side, is_new: bool) -> Iterator[Json]:
    matches = _matches(diff, own.analysis, other.analysis, is_new)
    for visit, match in zip(own.analysis.plan.walk(), matches, strict=True):
        mark: Json = {"status": match.status, "link": match.link}
        if match.facts:
            mark["facts"] = match.facts
        if match.partner and not visit.repeat:
            if spans := changed_spans(own.texts[visit.operator.id], other.texts[match.partner.id]):
                mark["spans"] = spans
            if is_new and (trends := _trends(other.analysis, match.partner, own.analysis, visit.operator)):
                mark["trends"] = trends
        yield mark


def _matches(diff: PlanDiff, own: Analysis, other: Analysis, is_new: bool) -> list[_Match]:
    if not diff.entries:  # The shapes are the same, visit by visit.
        return [_Match(link=link, partner=visit.operator) for link, visit in enumerate(other.plan.walk())]
    # A shared operator is visited several times.
    found: defaultdict[tuple[int | None, int, bool], deque[_Match]] = defaultdict(deque)
    for link, entry in enumerate(diff.entries):
        node, id, other_id = (
            (entry.new, entry.new_id, entry.old_id) if is_new else (entry.old, entry.old_id, entry.new_id)
        )
        if node:
            match = _Match(entry.status)
            if other_id is not None:
                match = _Match(entry.status, link, other.plan.operators[other_id], _facts(entry) if is_new else ())
            found[id, node.depth, node.facts.same_as is not None].append(match)
    return [found[visit.operator.id, visit.depth, visit.repeat].popleft() for visit in own.plan.walk()]


def _facts(entry: DiffLine) -> list[str]:
    old, new = entry.old, entry.new
    if old is None or new is None:
        return []
    renamed = [f"was {_name(old)}"] if _name(old) != _name(new) else []
    return renamed + [
        f"{SPELLINGS[field].name}: {fact_text(was)}{_ARROW}{fact_text(now)}"
        for field, was, now in changed_facts(old, new)
        if field != "remote"  # The changed words are highlighted in the statement itself.
    ]


def _name(node: ShapeNode) -> str:
    return " ".join([node.name, *node.objects])


def _trends(old: Analysis, before: Operator, new: Analysis, after: Operator) -> dict[str, str]:
    """For a costly operator: reads or runs that doubled or halved, and an own cost that changed the plan's total."""
    if max(old.cost_fractions.get(before.id, 1), new.cost_fractions.get(after.id, 1)) < _MIN_COST_FRACTION:
        return {}
    was, now = _work(old, before), _work(new, after)

    def is_notable(name: str) -> bool:
        if name == "OWN COST":
            return abs(now[name] - was[name]) >= _MIN_COST_FRACTION * max(old.run_cost or 0, new.run_cost or 0) > 0
        return not 1 / _NOTABLE_FACTOR < now[name] / was[name] < _NOTABLE_FACTOR

    return {name: "worse" if now[name] > was[name] else "better" for name in was if name in now and is_notable(name)}


def _work(analysis: Analysis, operator: Operator) -> dict[str, float]:
    runs, read = analysis.runs[operator.id] or 1, read_in_all_runs(analysis, operator)
    figures = {"READS": read, "RUNS": runs, "OWN COST": analysis.costs.own.get(operator.id)}
    return {name: value for name, value in figures.items() if value}
