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


def stored(pytester):
    return {path.name: path.read_text() for path in pytester.path.rglob("*.shape")}


def test_an_update_takes_in_what_the_text_now_shows(run, pytester):
    run(sample("db2-parallel-fetch.graph.exfmt"), "--snapshot-update").assert_outcomes(passed=1)
    from_graph = stored(pytester)
    run(PARALLEL).assert_outcomes(passed=1)
    assert stored(pytester) == from_graph
    run(PARALLEL, "--snapshot-update").stdout.fnmatch_lines(["1 snapshot updated*"])
    run(drift(PARALLEL), "--snapshot-update").stdout.fnmatch_lines(["1 snapshot passed*"])
    run(PARALLEL.replace("ORASRV", "OTHER")).assert_outcomes(failed=1)


@pytest.fixture
def run_ids(pytester):
    def run_with(ids, *arguments):
        pytester.makepyfile(
            test_ids=f"""
            import os
            import pytest
            from pathlib import Path

            @pytest.mark.parametrize("id", {ids!r})
            def test_it(id, plan_snapshot):
                if id == os.environ.get("SKIPPED_ID"):
                    pytest.skip()
                assert Path("plan.txt").read_text().replace("ORASRV", "S" + str(ord(id[-2]))) == plan_snapshot
            """
        )
        (pytester.path / "plan.txt").write_text(PARALLEL)
        return pytester.runpytest_subprocess("-p", "no:hypothesispytest", "-W", "error::UserWarning", *arguments)

    return run_with


def test_like_ids_get_files_of_their_own(run_ids, pytester, monkeypatch):
    ids = ["a1", "a<1", "a>1", "x" * 300 + "a1", "x" * 300 + "b1"]
    run_ids(ids, "--snapshot-update").assert_outcomes(passed=5)
    files = stored(pytester)
    assert len(files) == 5
    assert run_ids(ids).ret == 0
    monkeypatch.setenv("SKIPPED_ID", "a<1")
    run_ids(ids, "--snapshot-update").assert_outcomes(passed=4, skipped=1)
    run_ids(ids, "--snapshot-update", "test_ids.py::test_it[a>1]").assert_outcomes(passed=1)
    run_ids(ids, "--snapshot-update", "test_ids.py", "--deselect", "test_ids.py::test_it[a1]").assert_outcomes(
        passed=3, skipped=1
    )
    monkeypatch.delenv("SKIPPED_ID")
    run_ids(ids, "--snapshot-update", "test_ids.py", "--deselect", "test_ids.py::test_it[a<1]").assert_outcomes(
        passed=4
    )
    assert stored(pytester) == files


def test_updating_one_test_leaves_a_shared_file_to_the_other(run_ids, pytester):
    shared = pytester.path / "__snapshots__/test_ids/test_it[a1].shape"
    shared.parent.mkdir(parents=True)
    shared.write_text(explainer.render(explainer.parse(PARALLEL.replace("ORASRV", f"S{ord('<')}")), "shape"))
    ids = ["a<1", "a>1"]
    run_ids(ids).assert_outcomes(passed=1, failed=1)
    run_ids(ids, "--snapshot-update", "test_ids.py::test_it[a>1]").assert_outcomes(passed=1)
    assert (run_ids(ids).ret, shared.exists()) == (0, True)
