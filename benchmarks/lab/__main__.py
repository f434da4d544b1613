"""Scores explainer's index advice and its guard against measured run times."""

import argparse
import json
import os
import re
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from math import log
from pathlib import Path

from benchmarks.lab import postgres
from benchmarks.lab.translate import report

SLOW, WORTH, HARMLESS = 5, 1.5, 1.3  # ratios of run times
FLOOR = 0.05  # milliseconds; what is shorter is noise
UPSETS = [
    "SET enable_hashjoin = off",
    "SET enable_nestloop = off",
    "SET enable_hashjoin = off; SET enable_mergejoin = off",
    "SET enable_seqscan = off",
    "SET enable_bitmapscan = off",
    "SET enable_indexscan = off",
    "SET enable_sort = off",
]


def queries(folder):
    """A line `-- name: table(columns); ...` names a statement, and the indexes that a DBA would try for it."""
    for name, known, sql in re.findall(r"^-- ([\w-]+):(.*)\n([^;]+);", (folder / "queries.sql").read_text(), re.M):
        yield (
            name,
            sql,
            [f"CREATE INDEX ON {folder.name}.{index.strip()}" for index in known.split(";") if index.strip()],
        )


@contextmanager
def built(server, commands):
    """Yields the names of the indexes. Db2's options after the key list are left out."""
    names = [f"tried_{k}" for k in range(len(commands))]
    for name, command in zip(names, commands, strict=True):
        target = re.split(r"(?i) (?:ALLOW|COLLECT|COMPRESS|PCTFREE|CLUSTER)\b", command.split(" ON ", 1)[1])[0]
        server.run(f"CREATE INDEX {name} ON {re.sub(chr(34), '', target)}")
    yield names
    server.run("; ".join(f"DROP INDEX {server.schema}.{name}" for name in names))


def timed(server, sql, settings=""):
    return max(server.milliseconds(sql, settings), FLOOR)


def advised(explainer, path):
    done = subprocess.run([explainer, "check", "--format", "json", path], capture_output=True, text=True)
    commands = (command for finding in json.loads(done.stdout)["findings"] for command in finding["commands"])
    return list(dict.fromkeys(command.rstrip(";") for command in commands if command.startswith("CREATE INDEX")))


def is_helped(before, best, after):
    """Most of the gain, counted in orders of magnitude."""
    return log(before / after) >= 0.7 * log(before / min(best, after))


def baseline(server, folder, out):
    """Writes each report, and yields it with the time as it is and with the known indexes."""
    for name, sql, known in queries(folder):
        path = out / f"{name}.exfmt"
        path.write_text(report(server, server.schema, sql, server.plan(sql)))
        before = timed(server, sql)
        with built(server, known):
            best = timed(server, sql) if known else before
        yield path, sql, before, best


def advice(server, folder, explainer, out):
    slow = helped = tried = needless = 0
    for path, sql, before, best in baseline(server, folder, out):
        ours = advised(explainer, path)
        with built(server, ours) as names:
            after, plan = timed(server, sql) if ours else before, json.dumps(server.plan(sql))
        is_slow = before / min(best, after) >= SLOW
        is_missed = is_slow and not is_helped(before, best, after)
        wasted = sum(f'"{index}"' not in plan for index in names) if is_slow or before / after >= WORTH else len(ours)
        slow, helped, tried, needless = (
            slow + is_slow,
            helped + is_slow - is_missed,
            tried + len(ours),
            needless + wasted,
        )
        gains = f"{before:9.2f} ms  known {before / best:7.1f}x  advised {before / after:7.1f}x"
        mark = "MISSED" if is_missed else "NEEDLESS" if wasted else ""
        print(f"{path.stem:28}{gains}  {mark:9}", *(command.split(" ON ")[1] for command in ours), flush=True)
    print(f"helped {helped} of {slow} slow statements; {needless} of {tried} advised indexes were needless")


def tune(server, folder, explainer, out):
    statements = list(baseline(server, folder, out))
    done = subprocess.run(
        [explainer, "tune", "--format", "json", *(row[0] for row in statements)], stdout=subprocess.PIPE, check=True
    )
    ours = [
        action["command"]
        for action in json.loads(done.stdout)["actions"]
        if action["command"].startswith("CREATE INDEX")
    ]
    with built(server, ours) as names:
        slow = [(before, best, timed(server, sql)) for _, sql, before, best in statements if before / best >= SLOW]
        plans = json.dumps([server.plan(row[1]) for row in statements])
    print(*ours, sep="\n")
    unused, known = (
        sum(f'"{index}"' not in plans for index in names),
        {index for row in queries(folder) for index in row[2]},
    )
    print(
        f"helped {sum(is_helped(*row) for row in slow)} of {len(slow)} slow statements "
        f"with {len(ours)} indexes, {unused} unused; {len(known)} are known"
    )


def shape(plan):
    return (
        plan["Node Type"],
        plan.get("Alias"),
        plan.get("Index Name"),
        [shape(child) for child in plan.get("Plans", [])],
    )


def pairs(server, folder, out):
    """Each statement's plan with the known indexes, against its other plans, both ways round."""
    rows = ["file\tverdict\told ms\tnew ms"]

    def variants(sql, upsets):
        for settings in upsets:
            plan = server.plan(sql, settings)
            if plan["Total Cost"] < 1e9 and shape(plan) not in seen:  # A forbidden operator that stays costs 1e10.
                seen.append(shape(plan))
                yield report(server, server.schema, sql, plan), timed(server, sql, settings), plan["Total Cost"]

    for name, sql, known in queries(folder):
        seen = []
        with built(server, known):
            good, *others = variants(sql, ["", *UPSETS])
        others += variants(sql, ["", *UPSETS[:3]])
        for k, other in enumerate(others):
            for way, (old, new) in {"to": (good, other), "from": (other, good)}.items():
                ratio = new[1] / old[1]
                if new[1] < 1 and new[2] > 3 * old[2]:  # Too short to judge, or fast only because no row matched.
                    continue
                if (
                    verdict := "stops"
                    if ratio >= SLOW and new[1] >= 1
                    else "lets-through"
                    if ratio <= HARMLESS
                    else None
                ):
                    (out / f"{name}-{way}-{k}.old.exfmt").write_text(old[0])
                    (out / f"{name}-{way}-{k}.new.exfmt").write_text(new[0])
                    rows.append(f"{name}-{way}-{k}\t{verdict}\t{old[1]:g}\t{new[1]:g}")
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
    parser.add_argument("job", choices=["advice", "tune", "guard"])
    parser.add_argument("workload", type=Path, help="a folder named after its schema, with schema.sql and queries.sql")
    parser.add_argument("out", type=Path, help="the reports go here; guard reuses the pairs that it finds")
    parser.add_argument("--explainer", default="explainer")
    arguments = parser.parse_args()
    # The guard runs it in another folder.
    arguments.explainer = os.path.abspath(shutil.which(arguments.explainer) or arguments.explainer)
    arguments.out.mkdir(parents=True, exist_ok=True)
    if arguments.job != "guard" or not (arguments.out / "pairs.tsv").exists():
        with postgres.started() as server:
            server.schema = arguments.workload.name
            server.run(
                (arguments.workload / "schema.sql").read_text()
                + "; SET default_statistics_target = 1000; VACUUM ANALYZE"
            )
            if arguments.job == "guard":
                pairs(server, arguments.workload, arguments.out)
            else:
                {"advice": advice, "tune": tune}[arguments.job](
                    server, arguments.workload, arguments.explainer, arguments.out
                )
    if arguments.job == "guard":
        guard(arguments.explainer, arguments.out)


if __name__ == "__main__":
    main()
