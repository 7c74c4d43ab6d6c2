import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import RepeatedStratifiedKFold, train_test_split

from mammobench.core.data.wisconsin import wbc, wdbc
from mammobench.core.engine.experiment import Experiment
from mammobench.core.engine.settings import Settings
from tests.engine.examples import made_up

SCHEMES = [{"folds": 4}, {"test_size": 0.3}, {"bootstrap": True}]


def splits_of(dataset, **settings):
    (splits,) = Experiment(dataset, Settings.of(**settings)).splits.values()
    return splits


@pytest.mark.parametrize("scheme", SCHEMES)
@given(seed=st.integers(0, 1000), fraction=st.sampled_from([0.3, 1]))
def test_no_patient_is_on_both_sides(scheme, seed, fraction):
    data = made_up(rows=120, groups=np.random.default_rng(seed).integers(0, 50, 120))
    for split in splits_of(data, **scheme, repeats=2, seed=seed, train_fraction=fraction):
        assert len(split.test)
        assert not set(data.groups[split.train]) & set(data.groups[split.test])


def test_wbc_keeps_its_samples_apart_unless_told_not_to():
    def shared(**settings):
        groups = wbc().groups
        return sum(
            len(set(groups[each.train]) & set(groups[each.test])) for each in splits_of(wbc(), **settings)
        )

    assert (shared(), shared(groups=False) > 0) == (0, True)


def test_folds_and_hold_out_are_scikit_learns():
    y = wdbc().truth
    folds = RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=7).split(y, y)
    ours = splits_of(wdbc(), folds=3, repeats=2, seed=7)
    assert [each.test.tolist() for each in ours] == [test.tolist() for _, test in folds]
    train, test = train_test_split(np.arange(569), test_size=0.33, stratify=y, random_state=0)
    (ours,) = splits_of(wdbc(), test_size=0.33)
    assert (ours.train.tolist(), ours.test.tolist()) == (train.tolist(), test.tolist())


def test_the_bootstrap_tests_the_out_of_bag_cases():
    splits = splits_of(wdbc(), bootstrap=True)
    assert all(len(each.train) == 569 and len({*each.train, *each.test}) == 569 for each in splits)
    assert np.mean([len(each.test) for each in splits]) / 569 == pytest.approx(np.exp(-1), abs=0.01)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_more_repeats_extend_fewer_and_the_seed_matters(scheme):
    def digests(**settings):
        return [split.digest for split in splits_of(wbc(), **scheme, **settings)]

    two, three = digests(repeats=2), digests(repeats=3)
    assert three[: len(two)] == two
    assert len(set(three)) == len(three)
    assert not set(digests(repeats=2, seed=1)) & set(two)


def test_ids_that_never_repeat_change_nothing():
    named = made_up(groups=np.arange(80)[::-1])
    for scheme in SCHEMES:
        assert splits_of(named, **scheme)[0].digest == splits_of(made_up(), **scheme)[0].digest


def test_a_training_fraction_is_nested_and_stratified():
    small, large, whole = (splits_of(wdbc(), train_fraction=share)[0] for share in (0.1, 0.5, 1))
    assert set(small.train) < set(large.train) < set(whole.train)
    assert small.test.tolist() == whole.test.tolist()
    assert (len(small.train), wdbc().truth[small.train].sum()) == (46, 17)
