import json

import pytest

from tests.support.helpers import ROOT, drift, sample

FAULTY = sample("faulty/merge-key-mismatch.exfmt")


def sarif(cli, *arguments):
    return json.loads(cli("check", "--format", "sarif", *arguments).out)["runs"][0]


@pytest.mark.parametrize("name", ["bad.exfmt", "./bad.exfmt", "../plans/bad.exfmt", "{}/plans/bad.exfmt"])
def test_paths_go_from_the_root(cli, repository, monkeypatch, name):
    (repository / "plans/bad.exfmt").write_text(FAULTY)
    monkeypatch.chdir("plans")
    name = name.format(repository)
    unread, finding, *_ = cli("check", "--format", "github", name, "missing").out.splitlines()
    assert unread.startswith("::error file=plans/missing,")
    assert finding.startswith("::error file=plans/bad.exfmt,")
    place = sarif(cli, name)["results"][0]["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"] == "plans/bad.exfmt"


def test_the_gravest_come_first(cli, repository):
    (repository / "plans/orders.exfmt").write_text(sample("db2-serial-fetch.exfmt"))
    (repository / "plans/bad.exfmt").write_text(FAULTY)
    (repository / "plans/advice.exfmt").write_text(sample("advice/spill.exfmt"))
    results = sarif(cli, "--against", "HEAD", "plans")["results"]
    assert [result["ruleId"] for result in results[:2]] == ["plan-regression", "merge-key-mismatch"]
    assert results[-1]["level"] == "note"
    lines = cli("check", "--format", "github", "--against", "HEAD", "plans").out.splitlines()
    assert [line.split("title=")[1].split("::")[0] for line in lines] == [result["ruleId"] for result in results]


def test_sarif_has_what_code_scanning_requires(cli):
    run = sarif(cli, ROOT / "samples/faulty")
    for rule in run["tool"]["driver"]["rules"]:
        assert all(0 < len(rule[key]["text"]) <= 1024 for key in ("shortDescription", "fullDescription"))
    region = run["results"][0]["locations"][0]["physicalLocation"]["region"]
    assert set(region) == {"startLine", "startColumn", "endLine", "endColumn"}
    fingerprints = {result["partialFingerprints"]["primaryLocationLineHash"] for result in run["results"]}
    assert len(fingerprints) == len(run["results"])


def test_a_fingerprint_outlives_drift(cli, repository):
    fingerprints = []
    for text in (FAULTY, "\n\n" + drift(FAULTY)):
        (repository / "bad.exfmt").write_text(text)
        fingerprints.append(sarif(cli, "bad.exfmt")["results"][0]["partialFingerprints"])
    assert fingerprints[0] == fingerprints[1]
