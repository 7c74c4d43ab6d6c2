import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from mammobench.core.data.dataset import Cohort, linked


def patients(groups, copies):
    about = {"name": "a", "label": "a", "kind": "images", "positive": "ill", "negative": "well"}
    return Cohort(**about, truth=np.zeros(4, np.int8), groups=groups, copies=copies).patients.tolist()


def test_copies_join_patients_and_otherwise_leave_their_numbers_alone():
    ids = np.array(["c", "a", "b", "a"])
    assert patients(ids, None) == patients(ids, np.array([0, 1, 2, 1])) == [2, 0, 1, 0]
    assert patients(ids, np.array([0, 1, 2, 0])) == [0, 0, 1, 0]
    assert patients(None, np.array([7, 3, 7, 5])) == [0, 1, 0, 2]


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=20))
def test_linked_sets_are_the_connected_components(pairs):
    one, other = np.array(pairs).T
    expected = connected_components((one == one[:, None]) | (other == other[:, None]))[1]
    sets = linked(one, other)
    np.testing.assert_array_equal(sets == sets[:, None], expected == expected[:, None])
