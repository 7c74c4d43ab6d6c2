import numpy as np

from mammobench.core.data.checks import unknown_patients as check


def test_only_images_without_ids_are_flagged(make):
    assert len(list(check(make([0, 1], greys=[1, 2])))) == 1
    assert not list(check(make([0, 1], greys=[1, 2], groups=np.array([1, 2]))))
    assert not list(check(make([0, 1], [1, 2])))
