"""What order each operator requires of its inputs, and what the statement requires of its result."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from explainer.dialects.vocabulary import RequiredOrder, Semantics
from explainer.ir import Key, Keys, Kind, Operator
from explainer.properties.structure import Structure
from explainer.sql.expressions import Column, UnionColumn
from explainer.sql.parser import parse_keys
from explainer.sql.statement import Statement, StatementKind, read_statement


class OrderRequirement(NamedTuple):
    """With no keys, some order is required, and the text does not say which."""

    consumer: Operator
    position: int  # Which of the consumer's inputs.
    groups: Keys = ()  # These come first, in any arrangement and direction.
    sequence: Keys = ()
    from_statement: bool = False  # The keys are named as the statement names them.
    certain: bool = True  # False where the text does not show that any order is required.

    @property
    def keys(self) -> Keys:
        return self.groups + self.sequence


def statement_keys(statement: Statement) -> Keys:
    return tuple(
        Key(item.text, item.expression if isinstance(item.expression, Column) else None, item.descending)
        for item in statement.order or ()
    )


def result_is_ordered(structure: Structure, statement: Statement) -> bool | None:
    """Whether the rows that the plan returns must be in order."""
    if any(operator.kind is Kind.WRITE for operator in structure.operators):
        # A query can select from a change, but then its order is not shown to be the root's to keep.
        return None if statement.kind is StatementKind.QUERY and statement.order else False
    if structure.plan.order_by is not None:
        return bool(structure.plan.order_by)
    if statement.kind not in (None, StatementKind.QUERY):
        return False
    if statement.order:
        return True
    # A rewrite can drop an ORDER BY that it proves needless, but the text may also be cut off without a sign.
    return False if statement.order == () and not read_statement(structure.plan.statement).order else None


def requirements(
    structure: Structure, semantics: Mapping[int, Semantics], statement: Statement
) -> Iterator[OrderRequirement]:
    """From the bottom up."""
    limits = [operator for operator in structure.operators if semantics[operator.id].limits_rows]
    for operator in structure.bottom_up:
        # With several limits, the text does not say which is the outermost select's.
        if (limits == [operator] and statement.order and statement.first_n) or (
            operator is structure.root and result_is_ordered(structure, statement)
        ):
            yield _of_statement(structure, operator, statement)
        else:
            yield from _of_operator(operator, semantics[operator.id].required_order)


def _of_statement(structure: Structure, consumer: Operator, statement: Statement) -> OrderRequirement:
    if keys := structure.plan.order_by:
        return OrderRequirement(consumer, 0, sequence=keys)
    return OrderRequirement(consumer, 0, sequence=statement_keys(statement), from_statement=True)


def _of_operator(operator: Operator, required: RequiredOrder) -> Iterator[OrderRequirement]:
    first = OrderRequirement(operator, 0)
    match required:
        case RequiredOrder.MERGE_KEYS if operator.exchange:
            yield first._replace(sequence=operator.exchange.merge_keys)
        case RequiredOrder.PRESORTED if operator.sort:
            yield first._replace(sequence=operator.sort.presorted)
        case RequiredOrder.GROUPS if operator.group:
            yield first._replace(groups=operator.group.keys, certain=not operator.group.hides_keys)
        case RequiredOrder.GROUPS_IN_SEQUENCE if operator.group:
            yield first._replace(sequence=tuple(key._replace(descending=None) for key in operator.group.keys))
        case RequiredOrder.WINDOW:
            groups, sequence = operator.window or ((), ())
            yield first._replace(groups=groups, sequence=sequence, certain=bool(groups or sequence))
        case RequiredOrder.JOIN_KEYS if operator.join:
            yield from (
                OrderRequirement(operator, side, sequence=keys) for side, keys in enumerate(operator.join.merge_keys)
            )
        case RequiredOrder.JOIN_GROUPS if operator.join:
            yield from (
                OrderRequirement(operator, side, groups=keys) for side, keys in enumerate(operator.join.merge_keys)
            )
        case RequiredOrder.UNION_KEYS if operator.union:
            for side in range(len(operator.input_ids)):
                yield OrderRequirement(
                    operator, side, sequence=tuple(_in_leg(key, side) for key in operator.union.merge_keys)
                )


def _in_leg(key: Key, side: int) -> Key:
    """The key under the name that it has in one leg of a union."""
    if not isinstance(key.expression, UnionColumn):
        return key
    legs = parse_keys(key.text[key.text.find("(") + 1 : key.text.rfind(")")])
    if side >= len(legs):
        return key
    text, expression, _ = legs[side]
    return Key(text, expression if isinstance(expression, Column) else None, key.descending)
