from explainer import sql


def test_a_template_is_the_same_whatever_the_values():
    assert (
        sql.template("select a1 -- 7\nfrom t where b in (1, 'x') and c = -2;")
        == "select a1 from t where b in (?) and c = ?"
    )


def test_an_unclosed_literal_is_masked_to_the_end():
    assert sql.mask_literals("a = 'secret, cut") == "a = ?"


def test_a_fingerprint_ignores_layout_case_and_comments_but_not_values():
    assert sql.fingerprint("SELECT  /* c */ 'A';") == sql.fingerprint("select 'A'") != sql.fingerprint("select 'a'")


def test_contains_matches_whole_tokens():
    assert sql.contains("select a from  orders", "FROM orders;")
    assert not sql.contains("select a from orders", "from order")
