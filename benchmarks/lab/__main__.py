"""Scores explainer's index advice and its guard against measured run times, and its distribution keys by a model.

A workload is a folder here, named after its schema, with schema.sql and queries.sql. Only the first run is slow:
a minute or two, or some fifteen for tpcds. Delete its output folder after you edit a workload.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import tempfile
from contextlib import suppress
from functools import partial
from math import exp, log
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from benchmarks.lab import postgres, spread, whatif, workloads
from benchmarks.lab.translate import Untranslatable, report

SLOW, WORTH, HARMLESS, HARMED = 5, 1.5, 1.3, 2  # ratios of run times
FLOOR = 0.05  # milliseconds; what is shorter is noise
UPSETS = [
    ["enable_hashjoin = off"],
    ["enable_nestloop = off"],
    ["enable_hashjoin = off", "enable_mergejoin = off"],
    ["enable_seqscan = off"],
    ["enable_bitmapscan = off"],
    ["enable_indexscan = off"],
    ["enable_sort = off"],
]


class Statement(NamedTuple):
    path: Path
    original: str
    sql: str
    peer: list[str]  # The indexes of the what-if search, or those that queries.sql offers if they are faster.
    before: float
    best: float


def timed(server, sql, limit=10_000):
    return max(server.milliseconds(sql, limit), FLOOR)


def baseline(server, workload, out):
    """Writes a folder as `capture` would. The times without explainer are kept in it, and used again."""
    store = out / "baseline.json"
    kept = json.loads(store.read_text()) if store.exists() else {}
    for path in out.glob("*.exfmt"):
        path.unlink()
    (out / "catalog.ddl").write_text(workloads.catalog(server))
    found = []
    for name, original, offered in workloads.statements(workload):
        sql = workloads.numbered(server, original)
        try:
            (out / f"{name}.exfmt").write_text(report(server, original, sql))
        except Untranslatable as reason:
            print(f"{name:28}left out: {reason}")
            continue
        if name not in kept:
            before, tries = timed(server, sql), []
            for indexes in filter(None, (whatif.search(server, sql), offered)):
                with server.built(indexes):
                    tries.append((timed(server, sql), indexes))
            best, peer = min(tries, default=(before, []))
            kept[name] = peer, before, best
            store.write_text(json.dumps(kept))
        found.append(Statement(out / f"{name}.exfmt", original, sql, *kept[name]))
    (out / "workload.csv").write_text(
        "FILE,NUM_EXECUTIONS,STMT_EXEC_TIME\n" + "".join(f"{s.path.name},100,{s.before * 100:.0f}\n" for s in found)
    )
    return found


def indexes_in(commands):
    """Db2's options after the key list are left out."""
    targets = (command.split(" ON ", 1)[1] for command in commands if command.startswith("CREATE INDEX"))
    return list(
        dict.fromkeys(
            re.split(r"(?i) (?:ALLOW|COLLECT|COMPRESS|PCTFREE|CLUSTER)\b", target)[0].replace('"', "")
            for target in targets
        )
    )


def asked(explainer, command, path):
    return json.loads(
        subprocess.run([explainer, command, "--format", "json", path], capture_output=True, text=True).stdout
    )


def is_helped(before, best, after):
    """Most of the gain, counted in orders of magnitude."""
    return log(before / after) >= 0.7 * log(before / min(best, after))


def advice(server, statements, explainer):
    slow = helped = tried = needless = harmed = 0
    for s in statements:
        ours = indexes_in(
            command for finding in asked(explainer, "check", s.path)["findings"] for command in finding["commands"]
        )
        with server.built(ours) as names:
            after, plan = timed(server, s.sql) if ours else s.before, json.dumps(server.plan(s.sql))
        is_slow = s.before / min(s.best, after) >= SLOW
        is_missed, is_harmed = is_slow and not is_helped(s.before, s.best, after), after > max(s.before * HARMED, 1)
        wasted = sum(f'"{index}"' not in plan for index in names) if is_slow or s.before / after >= WORTH else len(ours)
        slow, helped, harmed = slow + is_slow, helped + is_slow - is_missed, harmed + is_harmed
        tried, needless = tried + len(ours), needless + wasted
        gains = f"{s.before:9.2f} ms  peer {s.before / s.best:7.1f}x  advised {s.before / after:7.1f}x"
        mark = "HARMED" if is_harmed else "MISSED" if is_missed else "NEEDLESS" if wasted else ""
        print(f"{s.path.stem:28}{gains}  {mark:9}", *ours, *(["| peer:", *s.peer] if is_missed else []), flush=True)
    print(
        f"helped {helped} of {slow} slow statements and harmed {harmed}; "
        f"{needless} of {tried} advised indexes were needless"
    )


def together(server, statements, indexes):
    with server.built(indexes) as names:
        times = [timed(server, s.sql) for s in statements]
        plans = json.dumps([server.plan(s.sql) for s in statements])
    gain = exp(fmean(log(s.before / after) for s, after in zip(statements, times, strict=True)))
    harmed = sum(after > max(s.before * HARMED, 1) for s, after in zip(statements, times, strict=True))
    unused = sum(f'"{index}"' not in plans for index in names)
    return (
        times,
        f"{gain:.2f}x faster, {harmed} harmed, "
        f"with {len(names)} indexes of {server.megabytes(names):.0f} MB, {unused} unused",
    )


def tune(server, statements, explainer):
    ours = indexes_in(action["command"] for action in asked(explainer, "tune", statements[0].path.parent)["actions"])
    peers = sorted({index for s in statements if s.before / s.best >= WORTH for index in s.peer})
    peers = [index for index in peers if not any(other.startswith(index[:-1] + ",") for other in peers)]
    times, figures = together(server, statements, ours)
    slow = [
        is_helped(s.before, s.best, after)
        for s, after in zip(statements, times, strict=True)
        if s.before / s.best >= SLOW
    ]
    print(*ours, sep="\n")
    print(
        f"helped {sum(slow)} of {len(slow)} slow statements; {figures}; "
        f"the peer: {together(server, statements, peers)[1]}"
    )


def shape(plan):
    return (
        plan["Node Type"],
        plan.get("Alias"),
        plan.get("Index Name"),
        [shape(child) for child in plan.get("Plans", [])],
    )


def pairs(server, statements, out):
    """Each statement's plan with the peer's indexes, against its other plans, both ways round."""
    rows = ["file\tverdict\told ms\tnew ms"]

    def variants(s, upsets):
        for settings in upsets:
            with server.set(*settings):
                plan = server.plan(s.sql)
                if plan["Total Cost"] < 1e9 and shape(plan) not in seen:  # A forbidden operator that stays costs 1e10.
                    seen.append(shape(plan))
                    with suppress(Untranslatable):
                        yield report(server, s.original, s.sql), timed(server, s.sql, 4000), plan["Total Cost"]

    for s in statements:
        seen = []
        with server.built(s.peer):
            found = list(variants(s, [[], *UPSETS]))
        found += variants(s, [[], *UPSETS[:3]])
        for k, other in enumerate(found[1:]):
            for way, (old, new) in {"to": (found[0], other), "from": (other, found[0])}.items():
                ratio, name = new[1] / old[1], f"{s.path.stem}-{way}-{k}"
                if (new[1] < 1 and new[2] > 3 * old[2]) or old[1] >= 4000 <= new[1]:  # Too short or too long to judge.
                    continue
                if (
                    verdict := "stops"
                    if ratio >= SLOW and new[1] >= 1
                    else "lets-through"
                    if ratio <= HARMLESS
                    else None
                ):
                    (out / f"{name}.old.exfmt").write_text(old[0])
                    (out / f"{name}.new.exfmt").write_text(new[0])
                    rows.append(f"{name}\t{verdict}\t{old[1]:g}\t{new[1]:g}")
    (out / "pairs.tsv").write_text("\n".join(rows) + "\n")


def guard(explainer, out):
    rows = [row.split("\t") for row in (out / "pairs.tsv").read_text().splitlines()[1:]]
    with tempfile.TemporaryDirectory() as repo:
        for side in ("old", "new"):
            for name, *_ in rows:
                Path(repo, f"{name}.exfmt").write_text((out / f"{name}.{side}.exfmt").read_text())
            if side == "old":
                commit = "git init -q && git add -A && "
                commit += "git -c user.name=lab -c user.email=lab@example.invalid commit -qm plans"
                subprocess.run(commit, shell=True, cwd=repo, check=True)
        call = [explainer, "check", "--select", "plan-regression", "--against", "HEAD", "--format", "json", "."]
        findings = json.loads(subprocess.run(call, cwd=repo, capture_output=True, text=True).stdout)["findings"]
    stopped = {Path(finding["file"]).stem for finding in findings if finding["level"] != "note"}
    for name, verdict, old, new in rows:
        if (name in stopped) != (verdict == "stops"):
            print(f"{name:36}{'PASSED' if verdict == 'stops' else 'STOPPED':9}{old} ms -> {new} ms")
    worse, others = ({row[0] for row in rows if row[1] == verdict} for verdict in ("stops", "lets-through"))
    print(
        f"stopped {len(worse & stopped)} of {len(worse)} slower plans, "
        f"and {len(others & stopped)} of {len(others)} that are not slower"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["advice", "tune", "guard", "spread"])
    parser.add_argument(
        "workload", type=Path, help="a folder named after its schema, with schema.sql and queries.sql, or duckdb.toml"
    )
    parser.add_argument(
        "out", type=Path, help="the database, the reports and the peer's times stay here, and are used again"
    )
    parser.add_argument("--explainer", default="explainer")
    arguments = parser.parse_args()
    # The guard runs it in another folder.
    arguments.explainer = os.path.abspath(shutil.which(arguments.explainer) or arguments.explainer)
    out = arguments.out.resolve()
    if arguments.job == "spread":
        out.mkdir(parents=True, exist_ok=True)
        with postgres.started(out / "server", arguments.workload.name) as server:
            workloads.load(server, arguments.workload)
            house = spread.grown(server, arguments.workload)
        spread.score(house, out / "spread", partial(asked, arguments.explainer))
        return
    plans, paired = out / "plans", out / "pairs"
    plans.mkdir(parents=True, exist_ok=True)
    paired.mkdir(exist_ok=True)
    if arguments.job != "guard" or not (paired / "pairs.tsv").exists():
        with postgres.started(out / "server", arguments.workload.name) as server:
            workloads.load(server, arguments.workload)
            statements = baseline(server, arguments.workload, plans)
            if arguments.job == "guard":
                pairs(server, statements, paired)
            else:
                {"advice": advice, "tune": tune}[arguments.job](server, statements, arguments.explainer)
    if arguments.job == "guard":
        guard(arguments.explainer, paired)


if __name__ == "__main__":
    main()
