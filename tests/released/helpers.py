"""Today's JSON against what a release wrote."""

# A better learner may ask fewer queries, and find another program or witness that is as good.
MAY_DIFFER = {"seconds", "queries", "program", "smt2", "literals", "witness", "reason"}


def assert_holds(now, released):
    assert type(now) is type(released)
    if isinstance(released, dict):
        for key, value in released.items():
            assert type(now[key]) is type(value), key
            if key not in MAY_DIFFER:
                assert_holds(now[key], value)
    elif isinstance(released, list):
        for pair in zip(now, released, strict=True):
            assert_holds(*pair)
    else:
        assert now == released
