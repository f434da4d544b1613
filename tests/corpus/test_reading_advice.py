import explainer

RULES = set(
    """scan-per-outer-row selective-table-scan full-index-scan fetch-discards wrapped-column late-filter
    repeated-subquery repeated-scan unclustered-fetch no-partition-elimination not-pushed-down heavy-locks
    cartesian-join""".split()  # noqa: SIM905
)


def test_real_db2_plans_get_one_note_on_how_they_read(corpus):
    found = [
        (path.name.partition("-")[0], finding.rule, finding.operator)
        for path in sorted(corpus.glob("db2/*"))
        if path.suffix in (".exfmt", ".txt")
        for finding in explainer.check(explainer.parse(path.read_bytes()))
        if finding.rule in RULES
    ]
    assert found == [("needle", "late-filter", 12)]


def test_a_real_neoview_plan_scans_a_table_twice(corpus):
    plans = explainer.parse((corpus / "neoview/newregr_opt_eoptdml03").read_bytes())
    (plan,) = [plan for plan in plans if plan.line == 1423]
    assert "repeated-scan" in [finding.rule for finding in explainer.check(plan)]
