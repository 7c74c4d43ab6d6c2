import numpy as np

from mammobench.core.data.checks import tiny_class as check


def test_patients_count_and_not_cases(make):
    truth = [1] * 20 + [0] * 20
    assert not list(check(make(truth, range(40))))
    (found,) = check(make(truth, range(40), groups=np.r_[np.arange(20) // 4, 20:40]))
    assert found.summary == "The class 'M' has only 20 cases of 5 patients."
    assert "sensitivity by about 20 points" in found.advice


def test_copies_are_not_called_patients(make):
    (found,) = check(make([1] * 20 + [0] * 20, range(40), copies=np.r_[np.arange(20) // 4, 20:40]))
    assert found.summary == "The class 'M' has only 20 cases, or 5 without copies."
