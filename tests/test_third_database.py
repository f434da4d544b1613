"""A database that is only listed, as docs/developing.md says, gets the rules, the views, privacy and diff."""

import json
import re

import pytest

import explainer
from explainer import read
from explainer.compare.shape_text import read_shapes
from explainer.dialects import DIALECTS
from explainer.ir import DataObject
from explainer.ir.actions import CollectStatistics
from explainer.output import ALL_FORMATS
from explainer.rules import RULES
from explainer.workload.comparison import diff_shapes
from tests.support import toy

SOUND = """\
TOY PLAN select * from ORDERS, ITEMS where ORDERS.K = ITEMS.K and ORDERS.CITY = 'Oslo' order by ITEMS.PRICE
  Result rows=900000 cost=9000
    GatherMerge rows=900000 cost=8900 workers=4 keys=ITEMS.PRICE
      Sort rows=900000 cost=8000 keys=ITEMS.PRICE
        HashJoin rows=900000 cost=6000 on=ORDERS.K=ITEMS.K
          Scan rows=900000 cost=4000 table=ITEMS
          Scan rows=500 cost=1000 table=ORDERS where=ORDERS.CITY='Oslo'
END
"""
SERIAL = re.sub(r" *GatherMerge.*\n", "", SOUND)
NATIVE_FORMATS = ("report", "pin", "profile")


@pytest.fixture(autouse=True)
def listed(monkeypatch):
    monkeypatch.setitem(DIALECTS, toy.TOY.name, toy.TOY)
    monkeypatch.setattr(read, "_READERS", (*read._READERS, toy.read_plans))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (SOUND, []),
        (SOUND.replace("GatherMerge", "Gather"), ["missing-merge"]),
        (SOUND.replace("8000 keys=ITEMS.PRICE", "8000 keys=ORDERS.CITY"), ["merge-key-mismatch"]),
        (SERIAL, ["not-parallel"]),
    ],
    ids=["sound", "unmerged", "other keys", "serial"],
)
def test_check(cli, text, expected):
    result = cli("check", "--expect=parallel", "--unverified", "--format=json", stdin=text)
    assert [finding["rule"] for finding in json.loads(result.out)["findings"]] == expected
    assert result.status == bool(expected)


def test_a_cut_plan_is_refused(cli):
    status, out, err = cli("check", stdin=SOUND.removesuffix("END\n") + SOUND)
    assert (status, "no END" in err, "1 plan checked" in out) == (2, True, True)


def test_no_advice_is_another_databases(cli):
    remedies = [rule.remedy_for(toy.TOY) for rule in RULES.values() if toy.TOY in rule.dialects]
    assert remedies
    assert not re.findall(r"(?i)db2|IBM|RUNSTATS|\bESPs?\b|cqd|UPDATE STATISTICS", " ".join(remedies))
    assert list(toy.TOY.spell(CollectStatistics(DataObject("", "ITEMS")))) == []
    assert "- Toy: " in cli("rules", "missing-merge").out


@pytest.mark.parametrize("format", [format for format in ALL_FORMATS if format not in NATIVE_FORMATS])
def test_views_and_privacy(cli, format):
    plain, redacted, anonymous = (
        cli("show", "--details", "--format", format, *options, stdin=SOUND)
        for options in ([], ["--redact"], ["--anonymize"])
    )
    assert all(result.status == 0 and "HashJoin" in result.out for result in (plain, redacted, anonymous))
    assert "ITEMS" in redacted.out
    assert "Oslo" not in redacted.out
    assert not re.findall("Oslo|ITEMS|ORDERS|CITY|PRICE", anonymous.out)


@pytest.mark.parametrize("format", NATIVE_FORMATS)
def test_another_databases_form_is_refused(cli, format):
    status, out, err = cli("show", "--format", format, stdin=SOUND)
    assert (status, out) == (2, "")
    assert "Toy" in err


@pytest.mark.parametrize("format", ["text", "json", "html"])
def test_diff(cli, tmp_path, format):
    (old := tmp_path / "old").write_text(SOUND)
    result = cli("diff", "--format", format, old, "-", stdin=SERIAL)
    assert result.status == 1
    assert "The parallel plan became serial." in result.out


def test_a_stored_shape_reads_back():
    (old,), (new,) = (read_shapes(explainer.render(text, "shape")) for text in (SOUND, SERIAL))
    assert not diff_shapes(old, old)
    assert diff_shapes(old, new).regressions == ("The parallel plan became serial.",)
