"""What each operator costs by itself."""

from explainer.ir import Operator


def own_costs(bottom_up: list[Operator]) -> dict[int, float]:
    """As printed, or else the cumulative cost less that of the inputs."""
    cumulative: dict[int, float | None] = {}
    own: dict[int, float] = {}
    for operator in bottom_up:
        # An input that has no cost yet closes a cycle, and is paid for higher up.
        inputs = [cumulative.get(id, 0.0) for id in operator.input_ids]
        cumulative[operator.id] = operator.cost.value
        if operator.own_cost.value is not None:
            own[operator.id] = operator.own_cost.value
        elif operator.cost.value is not None and None not in inputs:
            own[operator.id] = max(0.0, operator.cost.value - sum(cost or 0.0 for cost in inputs))
    return own


def cost_shares(own: dict[int, float]) -> dict[int, float]:
    # Not shares of the root's cost: that counts a shared TEMP once for each of its readers.
    total = sum(own.values())
    return {id: cost / total for id, cost in own.items()} if total else {}
