"""Ratios of CPU time and memory, each measured against its baseline in the same run: make bench."""

import contextlib
import os
import random
import re
import sys
import tempfile
from pathlib import Path

from tabulate import tabulate

from benchmarks import scale
from benchmarks.meter import EXPLAINER, ROOT, compile_package, measure
from tests.support import large, neoview

SHARED = os.environ.get("EXPLAINER_SHARED") and Path(os.environ["EXPLAINER_SHARED"]).resolve()
SPLIT_LOOP = "import sys\nfor line in open(sys.argv[1], encoding='utf-8', errors='replace'): line.split()"


def varied(text, chance):
    """Other digits in every decimal figure, the same wherever a figure is repeated."""
    digits = str.maketrans("123456789", "".join(chance.sample("123456789", 9)))
    return re.sub(r"(?<=\s)\d+\.\d+(?=\s|e[-+])", lambda figure: figure[0].translate(digits), text)


def reports():
    """Real reports where they are at hand, else the samples."""
    paths = sorted(SHARED.glob("corpus/db2/*.exfmt") if SHARED else ROOT.glob("samples/db2-*[hn].exfmt"))
    return [path.read_text("utf-8", "replace") for path in paths], "real" if SHARED else "made-up"


def rows(folder):
    def write(name, text):
        (folder / name).write_text(text)
        return folder / name

    texts, origin = reports()
    one = write("one.exfmt", min(texts, key=lambda text: abs(len(text) - 10_500)))
    work, base = measure([[EXPLAINER, "check", one], [sys.executable, "-c", "import lark"]], 25)
    yield (
        f"check, one {origin} report of {one.stat().st_size // 1000} KB",
        "import lark",
        work[0],
        base[0],
        2.1,
    )

    chance, joined = random.Random(1), "\n".join(texts)
    many = write(
        "many.exfmt",
        "\n".join(varied(joined, chance) for _ in range(80 if origin == "real" else 14_000_000 // len(joined))),
    )
    work, base = measure([[EXPLAINER, "check", many], [sys.executable, "-c", SPLIT_LOOP, many]], 5)
    yield (
        f"check, {many.stat().st_size / 1e6:.0f} MB of {origin} reports",
        "a loop that splits each line",
        work[0],
        base[0],
        22,
    )

    (folder / "workload").mkdir()
    for number in range(1000):
        write(f"workload/{number}.exfmt", varied(texts[number % len(texts)], chance))
    work, base = measure([[EXPLAINER, command, "workload"] for command in ("tune", "check")], 3)
    yield f"tune, 1,000 {origin} reports", "check on them", work[0], base[0], 1.3

    yield from scale.rows(folder)

    huge = write("huge.exfmt", "\n".join(varied(joined, chance) for _ in range(120_000_000 // len(joined))))
    [(seconds, kilobytes, elapsed)] = measure([[EXPLAINER, "check", huge]], 1)
    size = huge.stat().st_size
    yield f"check, {size / 1e6:.0f} MB in one file, by the clock", "its CPU time", elapsed, seconds, 0.6
    yield (
        f"check, {size / 1e6:.0f} MB of {origin} reports",
        "the input's size",
        seconds,
        None,
        5,
        kilobytes * 1024 / size,
    )

    for name, make in {
        "Db2 details, join": lambda size: large.db2_join(size // 2),
        "Db2 graph, chain": large.db2_chain,
        "Neoview table, join": lambda size: large.neoview_join(size // 2),
        "Neoview listing, join": lambda size: large.neoview_join(size // 2, neoview.listing),
    }.items():
        plans = [write(f"{size}.plan", make(size)) for size in (9000, 900)]
        for command, copies in (("check", 1), ("show", 1), ("diff", 2)):
            others = {
                plan: write(
                    f"{plan.name}.new",
                    re.sub(r"(T7|ORDERS)\b", lambda name: name[0].lower(), plan.read_text()),
                )
                for plan in plans
            }
            work, base = measure([[EXPLAINER, command, *[plan, others[plan]][:copies]] for plan in plans], 3)
            yield (
                f"{command}, 9,000 operators: {name}",
                "900 operators",
                work[0],
                base[0],
                12,
                work[1] / base[1],
            )


def main():
    compile_package()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        table = [
            [
                work,
                baseline,
                f"{seconds:.3f}",
                base and f"{base:.3f}",
                base and f"{seconds / base:.2f}",
                *([f"{ratio:.1f}" for ratio in memory] or [""]),
                most,
            ]
            for work, baseline, seconds, base, most, *memory in rows(Path(folder))
        ]
    headings = ["Work", "Baseline", "CPU s", "Baseline s", "Time ratio", "Memory ratio", "At most"]
    print(tabulate(table, headings, "github", disable_numparse=True))


if __name__ == "__main__":
    main()
