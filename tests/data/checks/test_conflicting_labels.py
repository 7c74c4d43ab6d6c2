from mammobench.core.data.checks import conflicting_labels as check


def test_only_twins_that_disagree_are_found(make):
    assert [found.cases for found in check(make([0, 0, 1, 1, 1], [7, 7, 7, 8, 8]))] == [(0, 1, 2)]
    assert [found.cases for found in check(make([0, 1, 1], greys=[5, 6, 5]))] == [(0, 2)]
    assert not list(check(make([0, 1, 1], [7, 8, 8])))
