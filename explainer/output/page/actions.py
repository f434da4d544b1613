"""What links the actions of `tune`, and the sentences about them, to the page's plans."""

from collections.abc import Iterator
from uuid import uuid4

from explainer.output.tuning.sentences import plan_names
from explainer.workload.tuned import Action, Tuning


def served_plans(tuning: Tuning, action: Action) -> dict[int, int | None]:
    """The position of each plan that the action helps, with that of the finding that calls for it, if one does."""
    return {
        tuning.positions[at]: tuning.plans[at].findings.index(finding) if finding else None
        for at, finding in action.uses
    }


class PlanLinks:
    """Finds the plans that a sentence names.

    A plan may be called `orders` or `1`, so searching for its name would find other words too. The sentence is
    therefore written with placeholders for the names, which no text from a plan can contain.
    """

    def __init__(self, tuning: Tuning) -> None:
        self._marker = f"<{uuid4().int}>"
        self.placeholders = [f"{self._marker}{position}{self._marker}" for position in tuning.positions]
        self.names = dict(zip(tuning.positions, plan_names(tuning), strict=True))

    def split(self, text: str) -> Iterator[tuple[str, int | None]]:
        """The text in pieces, each with the position of the plan that it names, if any."""
        for at, piece in enumerate(text.split(self._marker)):
            yield (self.names[int(piece)], int(piece)) if at % 2 else (piece, None)
