"""The tool that replaces some rows of a shipped comparison."""

import io
from dataclasses import replace

import pytest

from benchmarks.recompute import recomputed
from mammobench.core.engine import saved
from mammobench.core.errors import InputError
from tests.engine.examples import all_scores, made_up

METHODS = {"reducers": ["none", "pca"], "classifiers": ["lda", "knn"], "params": {"knn.neighbours": 3}}


def reopened(results):
    return saved.read(io.BytesIO(saved.to_bytes(results)))


def test_it_replaces_and_adds_rows_and_keeps_the_rest_with_their_origin(run_here):
    data, old = made_up(), reopened(run_here(made_up(), **METHODS))
    stale = [
        replace(each, fits=tuple(replace(f, scores=0 * f.scores) for f in each.fits)) for each in old.outcomes
    ]
    old = replace(old, outcomes=tuple(stale), origin={**old.origin, "date": "2020-01-01"})
    new = reopened(recomputed(old, data, ["pca", "logistic"], run_here))
    whole = reopened(run_here(data, **METHODS | {"classifiers": ["lda", "knn", "logistic"]}))
    assert [each.combination for each in new.outcomes] == [each.combination for each in whole.outcomes]
    assert all_scores(new) == all_scores(old)[:2] + all_scores(whole)[2:]
    assert (new.origin["date"], new.origin["command"]) == ("2020-01-01", whole.origin["command"])
    assert {(*each["methods"], each["date"]) for each in new.origin["later"]} == {
        (name, whole.origin["date"]) for name in ("pca", "logistic")
    }


def test_it_refuses_other_data_or_other_splits(run_here):
    old = reopened(run_here(made_up(), **METHODS))
    with pytest.raises(InputError, match="same data"):
        recomputed(old, made_up(seed=1), ["pca"], run_here)
    with pytest.raises(InputError, match="split differently"):
        recomputed(replace(old, settings=old.settings.but(seed=1)), made_up(), ["pca"], run_here)
