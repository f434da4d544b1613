from explainer.read import read


def test_each_plan_gets_the_run_that_is_its_own(corpus):
    reading = read((corpus / "neoview/core_EXPECTEDRTS").read_bytes())
    actuals = [[operator.actual_rows.value for operator in plan.operators.values()] for plan in reading.plans]
    assert actuals == [[4] * 5, [None, None], [None, 4]]
    assert reading.plans[0].operators[3].spilled is False
    assert not reading.notices
