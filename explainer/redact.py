"""Mask the data in a plan, for plans that leave the team."""

import re
from dataclasses import replace

from explainer.dialects import DIALECTS
from explainer.plan import Form, Key, Keys, Operator, Partitioning, Plan, Side, Stream
from explainer.semantics import Dialect
from explainer.sql import mask_literals, opaque_spans

_MASK = "?"
_WORD_AFTER_LITERAL = re.compile(r"\?\w+\?")  # As in 'O'Neil'.
_FLAG = re.compile(r"TRUE|FALSE|ON|OFF|SYSTEM|NONE|yes|no|used|enabled|- \(NULL\)\.|")


def redact(plan: Plan) -> Plan:
    """Literals become ?. So does the whole value of any field that is not known to be harmless."""
    dialect = DIALECTS[plan.dialect]
    statement = plan.statement
    if statement and plan.form is Form.LISTING:
        # A listing breaks lines of its own accord, so where a -- comment ends is not known.
        statement = statement.replace("\n", " ")
    return replace(
        plan,
        operators={id: _operator(operator, dialect) for id, operator in plan.operators.items()},
        statement=statement and _masked(statement),
        rewritten_statement=plan.rewritten_statement and _masked(plan.rewritten_statement),
        context=tuple((name, _flag(value) if name.startswith("setting ") else value) for name, value in plan.context),
        # A warning about statistics names objects; any other can quote a value, even without quotes.
        diagnostics=tuple(item if item.missing_statistics else item._replace(text=_MASK) for item in plan.diagnostics),
    )


def _masked(text: str) -> str:
    """Where the quotes may be out of step, literals and code swap places: then all from the first quote on goes."""
    parts = (text[start:end] for start, end in opaque_spans(text))
    out_of_step = any(
        (part[0] == "'" and (part.count("'") % 2 or part.endswith("\\'"))) or (part[0] == "/" and "/*" in part[2:])
        for part in parts
    )
    masked = mask_literals(text)
    if out_of_step or ("`" in text and "'" in text) or _WORD_AFTER_LITERAL.search(masked):
        return mask_literals(re.split(r"'|/\*", text, maxsplit=1)[0]) + _MASK
    return masked


def _flag(value: str) -> str:
    return value if _FLAG.fullmatch(value) else _MASK


def _field(name: str, value: str, dialect: Dialect) -> str:
    if name in dialect.plain_fields:
        return value
    return _masked(value) if name in dialect.sql_fields else _flag(value)


def _key(key: Key) -> Key:
    return key if key.column else key._replace(text=_masked(key.text))


def _keys(keys: Keys) -> Keys:
    return tuple(map(_key, keys))


def _partitioning(partitioning: Partitioning) -> Partitioning:
    return partitioning._replace(keys=_keys(partitioning.keys))


def _side(side: Side) -> Side:
    return side._replace(partitioning=_partitioning(side.partitioning))


def _stream(stream: Stream) -> Stream:
    partitioning = stream.partitioning and _partitioning(stream.partitioning)
    return replace(stream, columns=_keys(stream.columns), order=_keys(stream.order), partitioning=partitioning)


def _operator(operator: Operator, dialect: Dialect) -> Operator:
    exchange, join, ship = operator.exchange, operator.join, operator.ship
    return replace(
        operator,
        inputs=tuple(map(_stream, operator.inputs)),
        keys=_keys(operator.keys),
        predicates=tuple(
            item._replace(
                text=_masked(item.text),
                equal=tuple((_key(left), _key(right)) for left, right in item.equal),
                fixed=_keys(item.fixed),
            )
            for item in operator.predicates
        ),
        exchange=exchange
        and replace(exchange, producers=_side(exchange.producers), consumers=_side(exchange.consumers)),
        join=join and join._replace(keys=(_keys(join.keys[0]), _keys(join.keys[1]))),
        ship=ship and ship._replace(statement=ship.statement and _masked(ship.statement)),
        fields=tuple((name, _field(name, value, dialect)) for name, value in operator.fields),
    )
