"""How many of mutmut's small faults the tests catch, in each package that pyproject.toml names: make mutate."""

import argparse
import os
import random
import subprocess
import sys
import tomllib
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MUTMUT = str(Path(sys.executable).with_name("mutmut"))
GOAL = 0.85
CAUGHT = ("killed", "timeout")


def statuses():
    lines = subprocess.check_output([MUTMUT, "results", "--all", "true"], text=True).splitlines()
    return dict(line.strip().split(": ") for line in lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, metavar="N", help="try only N mutants of each package, drawn at random")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    os.chdir(ROOT)
    patterns = tomllib.loads(Path("pyproject.toml").read_text())["tool"]["mutmut"]["only_mutate"]
    # mutmut lists its mutants only after a run, so one small function's go first.
    subprocess.run([MUTMUT, "run", "*_prefix__mutmut_1"], check=True)
    names, chosen = sorted(statuses()), {}
    for package in (pattern.removesuffix("/*").replace("/", ".") for pattern in patterns):
        own = [name for name in names if name.startswith(f"{package}.")]
        chosen[package] = (
            len(own),
            random.Random(arguments.seed).sample(own, min(arguments.sample or len(own), len(own))),
        )
    sample = [name for _, own in chosen.values() for name in own] if arguments.sample else []
    subprocess.run([MUTMUT, "run", *sample], check=True)
    results, rates = statuses(), []
    for package, (count, own) in chosen.items():
        tally = Counter(results[name] for name in own)
        rates.append(sum(tally[status] for status in CAUGHT) / len(own))
        print(f"{package}: {rates[-1]:.1%} caught, of {len(own)} tried among {count}: {dict(tally)}")
    print("`mutmut browse` shows those that survived.")
    return int(min(rates) < GOAL)


if __name__ == "__main__":
    sys.exit(main())
