"""Holds the verifier's verdict on each generated plan against the plan's answers."""

import random
from typing import NamedTuple

import explainer

from .as_db2 import DB2, as_db2
from .as_neoview import NEOVIEW, as_neoview
from .faults import with_random_choice
from .generating import Optimizer
from .running import DATA, is_right

PLANS = 600
# A Db2 report counts no processes.
DATABASES = {"db2": (DB2, as_db2, {"consumer-count"}), "neoview": (NEOVIEW, as_neoview, set())}


class Trial(NamedTuple):
    seed: int
    fault: str | None  # The kind of choice made at random; None if the plan is sound by construction.
    query: tuple
    text: str
    right: bool
    failures: list
    unchecked: list


def trial(database, seed):
    abilities, write, unprintable = DATABASES[database]
    chance = random.Random(seed)
    fault, query = None, Optimizer(chance, abilities).query()
    if seed % 3:
        fault, query = with_random_choice(query, chance, unprintable)
    text = write(query)
    findings = explainer.check(explainer.parse(text), unverified=True)
    failures = [finding for finding in findings if finding.level != "note"]
    # The search for data that shows a plan wrong is longest where the verifier says that there is some.
    right = is_right(query, DATA[: 4 if fault is None else None if failures else 40])
    return Trial(seed, fault, query, text, right, failures, [finding for finding in findings if finding.unverified])


def trials(database, plans=PLANS):
    return [trial(database, seed) for seed in range(plans)]


def share_caught(trials):
    wrong = [trial for trial in trials if not trial.right]
    return sum(bool(trial.failures) for trial in wrong) / len(wrong)


def outcome(trial):
    if trial.right and trial.failures:
        return "right-but-failed" if trial.fault else "sound-but-failed"
    if trial.right:
        return "passed"
    return "caught" if trial.failures else "missed-unchecked" if trial.unchecked else "missed-silently"
