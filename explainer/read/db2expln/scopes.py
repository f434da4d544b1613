"""Which lines of a scope are steps, and which streams a step takes."""

from collections.abc import Iterator

from explainer.dialects.db2 import expln as names
from explainer.dialects.db2 import lookup
from explainer.ir import Join, JoinType, Kind
from explainer.read.db2expln import operators
from explainer.read.db2expln.nodes import ExplnNode
from explainer.read.db2expln.steps import SectionStep, Verb

Streams = list[ExplnNode]  # The rows that no step has taken yet, the latest last.
_SOURCES = (Verb.TABLE, Verb.READ_TEMP, Verb.READ_QUEUE, Verb.READ_STREAM, Verb.SHIP_QUERY, Verb.CONSTRUCTOR)
_CONSUMERS = (Verb.SORT, Verb.TEMP, Verb.SEND, Verb.AGGREGATION, Verb.DISTINCT, Verb.RESULT)


def reads_rows(step: SectionStep) -> bool:
    return step.verb in _SOURCES or any(line.verb in _SOURCES for line in step.within())


def nested_work(step: SectionStep) -> Iterator[SectionStep]:
    """The predicates, subqueries and consumers among a step's attributes. Older releases put them at any depth."""
    pending = step.scope[::-1]
    while pending:
        line = pending.pop()
        if line.verb in _SOURCES and step.verb is not Verb.WRITE:
            raise line.refusal("the step that this line belongs to is missing")
        if line.verb is Verb.PREDICATES or reads_rows(line) or (step.verb in _SOURCES and line.verb in _CONSUMERS):
            yield line
        else:
            pending += line.scope[::-1]


def without_attributes(step: SectionStep) -> list[SectionStep]:
    """Unknown lines before the first step of a scope describe the scope's owner."""
    known = (
        place for place, line in enumerate(step.scope) if line.verb not in (Verb.UNKNOWN, Verb.NOTE) or reads_rows(line)
    )
    first = next(known, None)
    if first is None:
        # A join must have a second input, so there the last such line is a step.
        return [line for line in step.scope if line.verb is Verb.UNKNOWN][-1:] if step.verb is Verb.JOIN else []
    return step.scope[first:]


def top(step: SectionStep, streams: Streams) -> ExplnNode:
    if not streams:
        raise step.refusal("this step has no input")
    return streams[-1]


def take(step: SectionStep, streams: Streams) -> ExplnNode:
    top(step, streams)
    return streams.pop()


def take_any(streams: Streams) -> Streams:
    return [streams.pop()] if streams else []


def unless_listed(step: SectionStep, streams: Streams) -> Streams:
    return [] if lookup(top(step, streams).name).reads_row_ids else [streams.pop()]


def combined(step: SectionStep, streams: Streams, inner: Streams) -> ExplnNode:
    match step.verb:
        case Verb.JOIN if len(inner) == 1:
            return operators.join(step, take(step, streams), inner[0])
        case Verb.ZIGZAG if len(inner) > 1:
            node = ExplnNode.of(names.ZIGZAG, step, *inner)
            node.join = Join(JoinType.INNER)
            return node
        case Verb.INDEX_ANDING if len(inner) > 1:
            return ExplnNode.of(names.INDEX_ANDING, step, *inner)
        case Verb.UNION if len(inner) == 1 and streams and streams[-1].kind is Kind.UNION:
            # The word stands between every two legs.
            streams[-1].inputs += inner
            return streams.pop()
        case Verb.UNION:
            before = [] if len(inner) > 1 else take_any(streams) if inner else [streams.pop() for _ in streams[:]][::-1]
            return ExplnNode.of(names.UNION, step, *before, *inner)
        case Verb.UNKNOWN | Verb.SUBQUERY:
            return operators.unknown(step, [*take_any(streams), *inner])
    raise step.refusal("it is not clear which steps are the inputs of this one")
