"""Operators, keys and distributions, in words."""

from collections.abc import Iterable

from explainer import sql
from explainer.ir import Exchange, Key, Keys, Operator, Partitioning, Plan, Route, Scheme, Side
from explainer.ir.actions import MoveTable, Replicate
from explainer.sql.expressions import Column, UnionColumn
from explainer.wording.text import shortened

_MAX_KEY_LENGTH = 40
_SCHEMES = {Scheme.HASHED: "hash", Scheme.RANGED: "range"}


def key_name(key: Key) -> str:
    expression = key.expression
    while isinstance(expression, UnionColumn):  # SQL names a union's column after its first leg's.
        expression = expression.legs[0]
    name = expression.name if isinstance(expression, Column) else shortened(key.text, _MAX_KEY_LENGTH)
    return name + (" desc" if key.descending else "")


def key_names(keys: Keys) -> str:
    return ", ".join(map(key_name, keys))


def named(operator: Operator) -> str:
    return f"{operator.name} {operator.id}"


def object_names(operators: Iterable[Operator]) -> list[str]:
    return list(dict.fromkeys(str(item) for operator in operators for item in operator.objects))


def short_statement(plan: Plan, width: int) -> str:
    return shortened(sql.one_line(plan.statement or ""), width)


def partitioning_name(partitioning: Partitioning) -> str:
    """`hash(K)`, `broadcast`; empty if unknown."""
    if partitioning.scheme is Scheme.UNKNOWN:
        return partitioning.tag
    name = _SCHEMES.get(partitioning.scheme, str(partitioning.scheme))
    return f"{name}({key_names(partitioning.keys)})" if partitioning.keys else name


def distribution_name(partitioning: Partitioning) -> str:
    """How an exchange distributes its rows, in the database's own word where that says more."""
    if partitioning.scheme in (Scheme.HASHED, Scheme.RANGED):
        return partitioning.tag + (f" on {key_names(partitioning.keys)}" if partitioning.keys else "")
    if partitioning.scheme is Scheme.RANDOM:
        return {"round": "round-robin", "scatter": "scatter"}.get(partitioning.tag, "random")
    return "" if partitioning.scheme is Scheme.SINGLE else partitioning_name(partitioning)


def _size(side: Side) -> str:
    return str(side.processes or ("many" if side.many else "?"))


def arrow(exchange: Exchange) -> str:
    """`512->1`: producers to consumers. Empty where that says nothing."""
    text = f"{_size(exchange.producers)}->{_size(exchange.consumers)}"
    return "" if text in ("?->?", "1->1") else text


def exchange_summary(exchange: Exchange) -> list[str]:
    parts = [arrow(exchange), distribution_name(exchange.consumers.partitioning)]
    if exchange.merges:
        parts.append(f"merge on {key_names(exchange.merge_keys)}" if exchange.merge_keys else "merge")
    parts.append({Route.FROM_COLUMNS: "columns to rows", Route.TO_COLUMNS: "rows to columns"}.get(exchange.route, ""))
    return [part for part in parts if part]


def detail(operator: Operator) -> str:
    """The text beside an operator's name."""
    parts = object_names([operator])
    if operator.ship and operator.ship.server:
        parts.append(f"{'to' if operator.ship.sends else 'from'} {operator.ship.server}")
    if operator.exchange:
        parts.extend(exchange_summary(operator.exchange))
    keys = {
        "on": operator.sort.keys if operator.sort else (),
        "by": operator.group.keys if operator.group else operator.window.partition_by if operator.window else (),
        "in order of": operator.window.order_by if operator.window else (),
        "merge on": operator.union.merge_keys if operator.union else (),
    }
    parts += [f"{word} {key_names(some)}" for word, some in keys.items() if some]
    if operator.protection:
        parts.append(
            "self-reference protection" + ("" if operator.protection == "yes" else f" ({operator.protection})")
        )
    return ", ".join(parts)


def label(operator: Operator) -> str:
    return f"{operator.name}  {detail(operator)}".rstrip()


def change_in_words(fix: MoveTable | Replicate) -> str:
    """A new distribution key or a replica."""
    if isinstance(fix, Replicate):
        return f"replicate {fix.table}"
    instead = f", in place of {', '.join(fix.old_key)}" if fix.old_key and fix.old_key != fix.key else ""
    space = f", in the table space {fix.table_space}" if fix.table_space else ""
    return f"distribute {fix.table} on {', '.join(fix.key)}{instead}{space}"
