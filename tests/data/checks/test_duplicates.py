import numpy as np

from mammobench.core.api import load
from mammobench.core.data.checks import duplicates as check
from mammobench.core.data.checks import run_checks


def test_copies_are_found_gaps_and_all(make):
    (found,) = check(make([0, 1, 0, 0, 1], [[1, np.nan], [2, 3], [1, np.nan], [2, 3], [4, 5]]))
    assert found.cases == (2,)
    assert "1 duplicate row, such as cases 0 and 2" in found.summary


def test_images_are_named_and_a_patients_own_copy_is_no_leak(make):
    (found,) = check(make([0, 1, 1], greys=[5, 6, 6], groups=np.array([1, 2, 2])))
    assert "1.png and 2.png" in found.summary
    assert "stays with its patient" in found.advice


def test_clean_data_passes_every_check():
    assert run_checks(load("wdbc")) == []
