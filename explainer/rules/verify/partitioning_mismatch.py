from collections.abc import Iterator

from explainer.dialects.vocabulary import Fault, Place
from explainer.findings import Level, Step
from explainer.ir import Keys, Operator, Skew
from explainer.properties import Analysis
from explainer.properties.distribution import Distribution, Evidence
from explainer.properties.distribution_checks import UnmetDistribution
from explainer.properties.sources import Term, is_ambiguous
from explainer.rules.rule import Claim, Claims, Options, rule, unverified
from explainer.rules.support.faults import WRONG_PLAN, path_between
from explainer.wording.operators import distribution_name, label, named
from explainer.wording.properties import distinct_key_names, the_place

_SIDES = ("left", "right")
_NEED_ALL_ROWS = (Fault.ROWS_SPREAD, Fault.GRAND_TOTAL_SPLIT, Fault.TOTAL_UNFINISHED)


@rule("partitioning-mismatch", can_fail=True, remedy=WRONG_PLAN)
def partitioning_mismatch(analysis: Analysis, options: Options) -> Claims:
    """Rows that must be joined or grouped are not collocated, or every process returns the same rows.

    | What the text shows | Neoview | Db2 |
    | --- | --- | --- |
    | One input of a join is on many partitions, the other on the coordinator | | error |
    | A SELECT's RETURN reads a stream on many partitions | | error |
    | The preserved input of an outer or anti-join is broadcast | error | warning |
    | The preserved input of a semi-join is broadcast | error | |
    | Both inputs of a join are hash-distributed, and no equality relates their keys, as in a cross join | | warning |
    | Each partition computes a partial aggregate without GROUP BY, and nothing above combines them | | warning |
    | The last UNIQUE or unique SORT runs on rows that are distributed on another column | | warning |
    | A join's inputs are distributed by different functions or maps | error | warning |
    | Both inputs of a join are broadcast, or their handling of skewed values does not match | error | |
    | A join, a final group-by or a window reads rows that are distributed at random | error | warning |
    | Several processes each compute a final ungrouped aggregate, or a window without PARTITION BY | error | warning |
    | Several processes each finish a ROLLUP, and so each make a grand total | error | |
    | The distribution keys are not the join's, the group-by's or the window's | warning | warning |
    | An exchange collects rows of which every producer has a copy | warning | warning |

    A finding is at most a warning if the plan does not state the distribution, and it is inferred from
    a join or a union below. These count as checks not made:

    - An input whose distribution is not shown, since the join may be collocated.
    - A GRPBY on many partitions in a statement with ROLLUP, CUBE or GROUPING SETS, since Db2 does not
      show which operator adds the totals.
    - A broadcast left input of an early-out (`^`) join, which is correct if the inner input is unique.
    - A partitioned plan whose streams have no partitioning lines.

    Example: samples/faulty/partitioning-mismatch.explain
    """
    # Streams in different places are then all one fault, which ship-without-tq reports.
    ungathered = "ship-without-tq" in options.running and any(
        fetch.is_parallel and not fetch.has_queue_above for fetch in analysis.fetches
    )
    for unmet in analysis.unmet_distributions.values():
        operator = unmet.operator
        if unmet.fault is None:
            yield unverified(analysis, operator, f"that {_requirement(analysis, operator)}", counted_only=True)
        elif unmet.fault not in (Fault.PLACES_DIFFER, Fault.RESULT_NOT_GATHERED):
            yield _distributed_wrongly(analysis, unmet, unmet.fault)
        else:
            is_at_top = operator is analysis.root or operator.id in analysis.paths_without_queue
            if not (ungathered and is_at_top):
                yield _in_wrong_place(analysis, unmet)
            ungathered |= is_at_top


def _requirement(analysis: Analysis, operator: Operator) -> str:
    if operator is analysis.root:
        return "rows are on the partitions that need them: the streams have no partitioning lines"
    if analysis.semantics[operator.id].adds_subtotals:
        return f"the rows of each subtotal that {named(operator)} may add are collocated"
    if operator.group and operator.group.final is False:
        return f"a final step combines the partial results of {named(operator)}"
    if operator.sort:
        return f"the duplicates that {named(operator)} removes are collocated"
    if operator.join:
        return f"the inputs of {named(operator)} are collocated"
    return f"the rows of each {'window' if operator.window else 'group'} of {named(operator)} are collocated"


def _terms(analysis: Analysis, unmet: UnmetDistribution) -> Iterator[Term]:
    keys = [*_own_keys(unmet.operator), *(key for item in unmet.blamed for key in item.partitioning.keys)]
    return (analysis.columns.term(key.expression, unmet.operator.id) for key in keys)


def _in_wrong_place(analysis: Analysis, unmet: UnmetDistribution) -> Claim:
    operator, below = unmet.operator, analysis.inputs(unmet.operator)[unmet.side]
    if operator.join:
        need = "needs both inputs in one place"
        message = (
            f"{named(operator)} reads its {_SIDES[unmet.side]} input on many partitions and its "
            f"{_SIDES[1 - unmet.side]} input on the coordinator alone, so matches are lost"
        )
    else:
        need = "needs one partition"
        message = f"{named(operator)} reads {named(below)} on many partitions, and no table queue gathers the rows"
    path = (Step(operator.id, label(operator), need), Step(below.id, label(below), "runs on many partitions"))
    return Claim(operator, message, Level.ERROR, path)


def _distributed_wrongly(analysis: Analysis, unmet: UnmetDistribution, fault: Fault) -> Claim:
    operator = unmet.operator
    inputs = [analysis.distributions[id] for id in operator.input_ids[: 2 if operator.join else 1]]
    all_keys = tuple(key for item in inputs for key in item.partitioning.keys) + _own_keys(operator)
    names = [f"{side} input" for side in _SIDES] if operator.join else ["input"]
    evidence = "; ".join(
        f"{name} {_distributed_by(analysis, item, all_keys, fault)}"
        for name, item in zip(names, inputs, strict=False)
        if distribution_name(item.partitioning)
    )
    why = _why(analysis, unmet, all_keys) + (f" ({evidence})" if evidence else "")
    level = analysis.dialect.levels.get(fault)
    if level is None or not unmet.is_fault:
        shown = f" ({evidence})" if evidence else ""
        # Keys with the same names are no sign of a fault, even if the text does not show which tables they are from.
        looks_right = fault is Fault.KEYS_DIFFER and any(is_ambiguous(term) for term in _terms(analysis, unmet))
        return unverified(
            analysis, operator, f"that {_requirement(analysis, operator)}{shown}", counted_only=looks_right
        )
    if fault not in _NEED_ALL_ROWS and any(item.evidence < Evidence.STATED for item in unmet.blamed):
        level = Level.WARNING
    source = analysis.plan.operators[inputs[0].source if fault is Fault.TOTAL_UNFINISHED else unmet.blamed[-1].source]
    remarks = {source.id: "sets the distribution", operator.id: _need(unmet)}
    return Claim(operator, f"{named(operator)}: {why}", level, path_between(analysis, operator, source, remarks))


def _need(unmet: UnmetDistribution) -> str:
    if unmet.fault is Fault.COPIES_COLLECTED:
        return "needs each row once"
    return "needs all rows together" if unmet.fault in _NEED_ALL_ROWS else "needs matching rows together"


def _own_keys(operator: Operator) -> Keys:
    return operator.group.keys if operator.group else operator.window.partition_by if operator.window else ()


def _distributed_by(analysis: Analysis, distribution: Distribution, all_keys: Keys, fault: Fault) -> str:
    partitioning = distribution.partitioning
    keys = f" on {distinct_key_names(analysis, partitioning.keys, all_keys)}" if partitioning.keys else ""
    tells_apart = fault is Fault.FUNCTIONS_DIFFER and " " in partitioning.function
    function = f" by {partitioning.function}" if tells_apart else ""
    source = named(analysis.plan.operators[distribution.source])
    return f"{distribution_name(partitioning._replace(keys=()))}{keys}{function} from {source}"


def _why(analysis: Analysis, unmet: UnmetDistribution, all_keys: Keys) -> str:
    operator, worker = unmet.operator, analysis.dialect.places[Place.WORKERS]
    unit, verb = ("window", "partitions") if operator.window else ("group", "groups")
    split = f"the rows of one {unit} are in different {worker}s, so each sees only some of them"
    match unmet.fault:
        case Fault.BOTH_SIDES_COPIED:
            return f"every {worker} joins the same rows, so each result row is repeated"
        case Fault.KEPT_SIDE_COPIED:
            side = _SIDES[unmet.side]
            return (
                f"each {worker} decides on its own whether a {side} row has a match, so rows are repeated "
                "or wrongly kept"
            )
        case Fault.COPIES_COLLECTED:
            return f"it collects the same rows from every {worker}, since their whole input was broadcast"
        case Fault.SKEW_UNPAIRED if any(side.partitioning.skew is Skew.SCATTERED for side in unmet.blamed):
            return "skewed values are scattered, and neither input broadcasts them, so matches are lost"
        case Fault.SKEW_UNPAIRED:
            return "both inputs broadcast their skewed values, so their matches are repeated"
        case Fault.FUNCTIONS_DIFFER:
            return f"equal keys go to different {worker}s, so matches are lost"
        case Fault.ROWS_SPREAD:
            return f"it must see all the rows, but {the_place(analysis, operator.id)} each see only some"
        case Fault.GRAND_TOTAL_SPLIT:
            return f"it finishes a ROLLUP in {the_place(analysis, operator.id)}, so each makes a grand total of its own"
        case Fault.TOTAL_UNFINISHED:
            return f"each {worker} aggregates its own rows, and nothing above combines their partial results"
        case Fault.DUPLICATES_SPREAD:
            return f"equal rows are in different {worker}s, so each keeps one, and nothing above removes the duplicates"
        case Fault.KEYS_UNPAIRED:
            return (
                "no equality predicate relates the distribution keys of its inputs, and neither is broadcast, so "
                "matches are lost"
            )
        case Fault.KEYS_DIFFER if operator.join:
            return "its inputs are not distributed on its join columns, so matches are lost"
        case Fault.KEYS_DIFFER:
            return f"it {verb} by {distinct_key_names(analysis, _own_keys(operator), all_keys)}, but {split}"
    return f"rows that match land in different {worker}s, so matches are lost" if operator.join else split
