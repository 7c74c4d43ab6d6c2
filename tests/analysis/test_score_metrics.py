"""A metric of scores, for which lower is better, needs only its entry."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import brier_score_loss

from mammobench.core.analysis.stats.held_out import ratio
from mammobench.core.analysis.stats.metric_kinds import FromScores
from mammobench.core.analysis.stats.metrics import METRICS, value
from mammobench.core.analysis.stats.resampling import MOST_UNITS, PatientBootstrap, head_to_head, lead
from tests.analysis.examples import from_scores, repeated, take_methods


@pytest.fixture(autouse=True)
def loss(monkeypatch):
    entry = FromScores(
        label="Loss",
        help="The mean squared error.",
        undefined="there are no probabilities",
        function=lambda truth, scores, weights: ratio(weights @ (scores - truth) ** 2, weights.sum(axis=1)),
        needs_probabilities=True,
        sign=-1,
    )
    monkeypatch.setitem(METRICS, "loss", entry)


def three_methods(cases=400):
    """A poor one, a good one, and one nearly as good."""
    random = np.random.default_rng(0)
    truth = random.random(cases) < 0.4
    good = np.abs(truth - 0.6 * random.random(cases))
    return from_scores(truth, np.array([random.random(cases), good, good + 1e-4 * ~truth]))


def test_its_values_are_scikit_learns_and_margins_have_none():
    held_out = three_methods()
    expected = [brier_score_loss(held_out.truth, scores) for scores in held_out.scores]
    assert value(held_out, "loss") == pytest.approx(expected)
    found = value(replace(held_out, probabilities=np.array([True, False, True])), "loss")
    assert np.isnan(found).tolist() == [False, True, False]


def test_the_lowest_leads_and_is_expected_to_do_no_better():
    held_out = three_methods()
    found, values = lead(held_out, "loss"), value(held_out, "loss")
    assert (found.best, found.tied.tolist()) == (1, [False, True, True])
    assert values[1] <= found.expected < values[1] + 0.01
    assert head_to_head(take_methods(held_out, [1, 0]), "loss").high < 0


@pytest.mark.parametrize("cases", [400, MOST_UNITS + 500])
def test_it_is_resampled_by_patient_so_repeats_add_no_certainty(cases):
    held_out = three_methods(cases)
    error = ((held_out.scores - held_out.truth) ** 2).std(axis=1) / np.sqrt(cases)
    assert PatientBootstrap(repeated(held_out, 3), "loss").in_bag.std(axis=1) == pytest.approx(error, rel=0.1)
