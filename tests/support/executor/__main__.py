"""Prints how the verifier does on generated plans, by kind of fault."""

import argparse
from collections import Counter
from pathlib import Path

from tabulate import tabulate

from .trials import DATABASES, PLANS, outcome, share_caught, trials

EXPECTED = ["passed", "caught"]
OUTCOMES = [*EXPECTED, "missed-unchecked", "missed-silently", "right-but-failed", "sound-but-failed"]


def report(database, results):
    counts = Counter((trial.fault or "none", outcome(trial)) for trial in results)
    wrong, sound = sum(not trial.right for trial in results), sum(not trial.fault for trial in results)
    print(f"{database}: {len(results)} plans, {sound} sound by construction, {wrong} wrong")
    print(f"{share_caught(results):.1%} of the wrong plans exit 1\n")
    faults = sorted({fault for fault, _ in counts})
    rows = [[fault, *(counts[fault, name] or None for name in OUTCOMES)] for fault in faults]
    totals = ["all", *(sum(counts[fault, name] for fault in faults) for name in OUTCOMES)]
    print(tabulate([*rows, totals], ["random choice", *OUTCOMES]), end="\n\n")


def write_examples(database, results, folder):
    """The shortest text of each kind that is missed or failed though right, and what the verifier said of it."""
    folder.mkdir(parents=True, exist_ok=True)
    examples = {}
    for trial in sorted(results, key=lambda trial: len(trial.text)):
        if outcome(trial) not in EXPECTED:
            rules = "+".join(sorted({finding.rule for finding in trial.failures}))
            examples.setdefault(".".join(filter(None, [database, outcome(trial), trial.fault, rules])), trial)
    for name, trial in sorted(examples.items()):
        (folder / f"{name}.txt").write_text(trial.text)
        print(f"{name}.txt, seed {trial.seed}")
        for finding in trial.failures or trial.unchecked:
            print(f"    {finding.message}")
    print()


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.support.executor", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="where to write an example of each kind of miss")
    parser.add_argument("--plans", type=int, default=PLANS, help="how many for each database")
    parser.add_argument("--database", choices=DATABASES)
    arguments = parser.parse_args()
    for database in [arguments.database] if arguments.database else DATABASES:
        results = trials(database, arguments.plans)
        report(database, results)
        if arguments.folder:
            write_examples(database, results, arguments.folder)


if __name__ == "__main__":
    main()
