import explainer
from tests.rules.advice.test_reading import notes, table_scan
from tests.support.db2 import Op, report


def union_of(legs):
    scans = [table_scan(f"(Q{n}.K = 1)", table=f"APP.T{n}", alias=f"Q{n}") for n in range(1, legs + 1)]
    return report(Op("UNION", *scans, rows=40 * legs, cost=1), drawn=False)


def test_many_small_legs_are_one_note_with_every_command():
    [note] = notes(union_of(30))
    assert "the same holds in 29 more places under UNION 2" in note.message
    assert len(note.commands) == 30
    assert note.cost_share > 0.99


def test_two_legs_are_two_notes():
    assert len(notes(union_of(2))) == 2


def test_the_headline_adds_the_legs_up():
    assert "100% of the cost is similar work in 30 places" in explainer.render(union_of(30))
