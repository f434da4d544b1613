"""The advice that several plans share."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from explainer.workload import CheckedPlan

_MOST = 5


class Advice(NamedTuple):
    text: str
    is_command: bool
    places: list[tuple[int, int]]  # The position of each plan, and of its first finding that gives the advice.


def recurring_advice(checked_plans: Sequence[CheckedPlan]) -> list[Advice]:
    """The most wanted first, as in `--list`."""
    wanted: defaultdict[tuple[str, bool], dict[int, int]] = defaultdict(dict)
    for plan, checked in enumerate(checked_plans):
        for position, finding in enumerate(checked.findings):
            if not finding.unverified:
                for text in finding.commands or [f"{finding.rule}: {finding.help}"]:
                    wanted[text, bool(finding.commands)].setdefault(plan, position)
    shared = [Advice(*advice, list(places.items())) for advice, places in wanted.items() if len(places) > 1]
    return sorted(shared, key=lambda advice: -len(advice.places))[:_MOST]
