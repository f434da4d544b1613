import subprocess
import sys

import pytest

import explainer
from tests.support.helpers import drift, sample

PARALLEL = sample("db2-parallel-fetch.exfmt")


@pytest.fixture
def run(pytester):
    pytester.makepyfile(
        """
        from pathlib import Path

        def test_orders(plan_snapshot):
            assert Path("plan.txt").read_text() == plan_snapshot
        """
    )

    def run_with(text, *arguments):
        (pytester.path / "plan.txt").write_text(text)
        return pytester.runpytest_subprocess("-p", "no:hypothesispytest", *arguments)

    return run_with


def test_drift_passes_and_a_change_of_shape_fails_readably(run):
    run(PARALLEL).assert_outcomes(failed=1)
    run(PARALLEL, "--snapshot-update").assert_outcomes(passed=1)
    run(drift(PARALLEL)).assert_outcomes(passed=1)
    result = run(sample("db2-serial-fetch.exfmt"))
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*The parallel plan became serial*", "*- *MDTQ*"])
    run(sample("db2-parallel-fetch.graph.exfmt")).stdout.fnmatch_lines(["*no longer shows*remote*"])


def test_text_with_no_plan_fails_even_when_updating(run, pytester):
    result = run("SQL0204N undefined name", "--snapshot-update")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*no plan found*"])
    assert not list(pytester.path.rglob("*.shape"))


def test_without_syrupy_only_the_fixture_fails(run, pytester):
    pytester.makepyfile(test_other="def test_other(): assert 1 + 1 == 2")
    result = run(PARALLEL, "-p", "no:syrupy")
    result.assert_outcomes(passed=1, errors=1)
    result.stdout.fnmatch_lines(["*plan_snapshot needs syrupy*"])


def test_the_plugin_loads_nothing_else():
    loaded = "[name for name in sys.modules if name.startswith(('explainer.', 'lark', 'syrupy'))]"
    code = f"import sys, explainer.pytest_plugin; print({loaded})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "['explainer.pytest_plugin']\n"


def test_assert_plan_ok():
    explainer.assert_plan_ok(PARALLEL, expect="parallel")
    with pytest.raises(AssertionError, match=r"error\[ship-without-tq\]"):
        explainer.assert_plan_ok(sample("db2-serial-fetch.exfmt"), expect="parallel")
    with pytest.raises(AssertionError, match="no plan found"):
        explainer.assert_plan_ok("")
