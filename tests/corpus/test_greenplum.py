"""Distributed plans that Greenplum's optimizers made, rewritten as db2exfmt reports, and copies with one fault each."""

import tarfile

import explainer
from explainer.findings import Level


def verdicts(corpus, folder):
    with tarfile.open(corpus / "greenplum.tar.xz") as archive:
        return {
            member.name: any(item.level is not Level.NOTE for item in explainer.check(explainer.parse(file.read())))
            for member in archive
            if f"/{folder}/" in member.name and (file := archive.extractfile(member))
        }


def test_no_sound_plan_fails(corpus):
    fails = verdicts(corpus, "sound")
    assert len(fails) == 813
    assert [name for name in fails if fails[name]] == []


def test_most_broken_plans_fail(corpus):
    fails = verdicts(corpus, "broken")
    assert len(fails) == 1148
    assert sum(fails.values()) >= 0.92 * len(fails)
