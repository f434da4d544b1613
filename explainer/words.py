"""The wording that findings, plain words and views share."""

from collections.abc import Iterable, Sequence

from explainer import sql
from explainer.plan import Exchange, Key, Keys, Location, Operator, Partitioning, Plan, Route, Scheme, Side
from explainer.properties import Analysis
from explainer.properties.fetches import Fetch
from explainer.properties.order import State
from explainer.semantics import Place

_SUFFIXES = ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "K"))
_LONGEST_KEY = 40
_SCHEMES = {Scheme.HASHED: "hash", Scheme.RANGED: "range"}


def short_number(value: float | None) -> str:
    """0.28, 900, 1.2M."""
    if value is None:
        return ""
    rounded = float(f"{value:.3g}")
    if 1e4 <= rounded < 1e15:
        size, suffix = next(pair for pair in _SUFFIXES if rounded >= pair[0])
        return f"{rounded / size:g}{suffix}"
    return f"{value:.0f}" if 100 <= value < 1e4 else f"{rounded:g}"


def long_number(value: float) -> str:
    return f"{value:,.0f}" if 100 <= value < 1e15 else f"{value:.3g}"


def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Sequence[str], most: int = 4) -> str:
    """`a, b and c`, or `a, b, c and 7 more`."""
    shown = [*items[: most - 1], f"{len(items) - most + 1:,} more"] if len(items) > most else list(items)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def shortened(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 3].rstrip()}..."


def key_name(key: Key) -> str:
    return (key.column or shortened(key.text, _LONGEST_KEY)) + (" desc" if key.descending else "")


def key_names(keys: Keys) -> str:
    return ", ".join(map(key_name, keys))


def named(operator: Operator) -> str:
    return f"{operator.name} {operator.id}"


def object_names(operators: Iterable[Operator]) -> list[str]:
    return list(dict.fromkeys(str(item) for operator in operators for item in operator.objects))


def data_under(analysis: Analysis, operator: Operator) -> str:
    """The objects whose rows an operator passes on; empty above a join or a union."""
    return listed(object_names([analysis.leaves[operator.id]]))


def alone(fetch: Fetch) -> str:
    """Where a serial fetch runs."""
    return "on one partition alone" if fetch.location is Location.ONE else "on the coordinator alone"


def short_statement(plan: Plan, width: int) -> str:
    return shortened(sql.one_line(plan.statement or ""), width)


def partitioning_name(partitioning: Partitioning) -> str:
    """`hash(K)`, `broadcast`; empty if unknown."""
    if partitioning.scheme is Scheme.UNKNOWN:
        return partitioning.tag
    name = _SCHEMES.get(partitioning.scheme, str(partitioning.scheme))
    return f"{name}({key_names(partitioning.keys)})" if partitioning.keys else name


def dealing(partitioning: Partitioning) -> str:
    """How an exchange deals its rows, in the database's own word where that says more."""
    if partitioning.scheme in (Scheme.HASHED, Scheme.RANGED):
        return partitioning.tag + (f" on {key_names(partitioning.keys)}" if partitioning.keys else "")
    if partitioning.scheme is Scheme.RANDOM:
        return {"round": "round-robin", "scatter": "scatter"}.get(partitioning.tag, "random")
    return "" if partitioning.scheme is Scheme.SINGLE else partitioning_name(partitioning)


def _size(side: Side) -> str:
    return str(side.processes or ("many" if side.many else "?"))


def arrow(exchange: Exchange) -> str:
    """`512->1`: producers to consumers. Empty where the text shows neither."""
    text = f"{_size(exchange.producers)}->{_size(exchange.consumers)}"
    return "" if text == "?->?" else text


def exchange_summary(operator: Operator, exchange: Exchange) -> list[str]:
    parts = [arrow(exchange), dealing(exchange.consumers.partitioning)]
    if exchange.merges:
        parts.append(f"merge on {key_names(operator.keys)}" if operator.keys else "merge")
    parts.append({Route.FROM_COLUMNS: "columns to rows", Route.TO_COLUMNS: "rows to columns"}.get(exchange.route, ""))
    return [part for part in parts if part]


def detail(operator: Operator) -> str:
    """What stands beside an operator's name."""
    parts = object_names([operator])
    if operator.ship and operator.ship.server:
        parts.append(f"{'to' if operator.ship.sends else 'from'} {operator.ship.server}")
    if operator.exchange:
        parts.extend(exchange_summary(operator, operator.exchange))
    elif operator.keys and (operator.sort or operator.group):
        parts.append(f"{'on' if operator.sort else 'by'} {key_names(operator.keys)}")
    if operator.protection:
        parts.append(
            "self-reference protection" + ("" if operator.protection == "yes" else f" ({operator.protection})")
        )
    return ", ".join(parts)


def label(operator: Operator) -> str:
    return f"{operator.name}  {detail(operator)}".rstrip()


def place_name(analysis: Analysis, id: int) -> str:
    """`master`, `8 ESPs`, `partitions`."""
    placement = analysis.placements[id]
    noun = analysis.dialect.places[placement.place]
    if placement.place is Place.MASTER:
        return noun
    if placement.processes:
        return counted(placement.processes, noun)
    if placement.place is Place.STORAGE:
        return noun
    return f"{noun}s" if placement.many or placement.place is Place.AGENTS else f"{noun}(s)"


def the_place(analysis: Analysis, id: int) -> str:
    """`the master`, `8 ESPs`: for use in a sentence."""
    name = place_name(analysis, id)
    return name if name[0].isdigit() else f"the {name}"


def spread_name(analysis: Analysis, id: int) -> str:
    return partitioning_name(analysis.distributions[id].partitioning)


def order_name(analysis: Analysis, id: int) -> str:
    """The keys, `sorted` where they are not shown, `none`, or empty if unknown."""
    order = analysis.orders[id]
    if order.state is State.ORDERED:
        return key_names(order.keys) or "sorted"
    return {State.UNORDERED: "none", State.ONE_ROW: "one row"}.get(order.state, "")


def fragment_name(analysis: Analysis, boundary: int) -> str:
    return place_name(analysis, analysis.fragments[boundary][0].id)


def headline(analysis: Analysis) -> str:
    """`Neoview table, parallel, 8 ESPs, cost 861`."""
    plan = analysis.plan
    parts = [f"{analysis.dialect.title} {plan.form}"]
    if analysis.is_parallel is not None:
        parts.append("parallel" if analysis.is_parallel else "serial")
    for place in (Place.WORKERS, Place.AGENTS):
        placements = (analysis.placements[members[0].id] for members in analysis.fragments.values())
        counts = [placement.processes or 0 for placement in placements if placement.place is place]
        if max(counts, default=0) > 1:
            parts.append(f"{'up to ' if counts[1:] else ''}{counted(max(counts), analysis.dialect.places[place])}")
    if analysis.root.cost.value is not None:
        parts.append(f"cost {long_number(analysis.root.cost.value)}")
    return ", ".join(parts)
