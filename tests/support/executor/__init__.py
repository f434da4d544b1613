"""Makes small plans, runs them over a few rows on simulated processes, and writes them as explain text.

`python -m tests.support.executor [FOLDER]` holds the verifier's verdicts against the answers. In two plans of
three, one choice is made at random, such as a dropped sort. These faults are only counted as checks not made, since a
sound plan can look exactly the same:

- A Db2 window gets the wrong order or distribution: db2exfmt shows no operator for a window, so no stream is known to
  be the one that it reads.
- A Db2 key list ends early: Db2 drops the keys that follow a unique one, and a report need not show that it is unique.
- Order is needed of a Db2 UNION or hashed GRPBY: their order is not documented.
- A Db2 partial GRPBY with groups has no final one: a SORT or a merging queue can finish the groups.
- Order is needed of a Neoview scan: `key_columns` has no directions, and need not be all that orders the scan.
- An input of a Neoview join comes straight from storage: the text does not show how the table is partitioned.
- A predicate higher up would make the key constant: an optimizer may rely on it.
"""
