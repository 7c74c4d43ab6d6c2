import pytest
from hypothesis import given
from hypothesis import strategies as st

from mammobench.core.errors import InputError
from mammobench.core.mammography.cases import Film, Finding
from mammobench.core.mammography.detector import Prompt
from mammobench.core.mammography.froc import Targets, score_prompts
from mammobench.core.mammography.outlines import circle


def film(name, *findings):
    marked = tuple(
        Finding(number=number, kinds=(kind,), pathology=pathology, outline=place and circle(*place))
        for number, (kind, pathology, place) in enumerate(findings, 1)
    )
    return Film(name=name, side="left", view="CC", shape=(100, 100), microns=50, bits=8, findings=marked)


FILMS = [
    film("a", ("mass", "malignant", (20, 20, 10)), ("mass", "benign", (70, 70, 10))),
    film("b", ("mass", "malignant", (50, 50, 10)), ("calcification", "malignant", (10, 80, 5))),
    film("c"),
    film("d", ("mass", "benign", None), ("mass", "unproven", (50, 50, 10))),
]
PROMPTS = {
    "a": [Prompt(22, 22, 0.7), Prompt(20, 30, 0.9), Prompt(79, 79, 0.6)],  # a repeat, on the line, just out
    "b": [Prompt(50, 45, 0.6), Prompt(10, 80, 0.3)],  # a hit, and a finding that does not count
    "c": [Prompt(20, 20, 0.8)],
}


def test_the_example_worked_on_paper():
    froc = score_prompts(FILMS, PROMPTS, Targets())
    assert (froc.films, froc.regions, froc.unlocated) == (4, 3, 1)
    assert froc.prompts.outcome.tolist() == ["hit", "outside", "repeat", "outside", "hit", "outside"]
    assert froc.curve.threshold.tolist() == [float("inf"), 0.9, 0.8, 0.7, 0.6, 0.3]
    assert froc.curve.false_prompts_per_film.tolist() == [0, 0, 0.25, 0.5, 0.75, 1]
    assert froc.curve.sensitivity.tolist() == [0, 1 / 3, 1 / 3, 1 / 3, 2 / 3, 2 / 3]
    assert froc.curve.fn.tolist() == [3, 2, 2, 2, 1, 1]
    assert [froc.at(rate).tp for rate in (0, 0.7, 0.75, 100)] == [1, 1, 2, 2]


def test_the_user_chooses_what_counts():
    froc = score_prompts(FILMS, PROMPTS, Targets(("mass", "calcification"), ("malignant",)))
    assert froc.curve.iloc[-1][["tp", "fp", "fn"]].tolist() == [3, 3, 0]
    with pytest.raises(InputError, match="nothing to find"):
        score_prompts(FILMS, PROMPTS, Targets(("asymmetry",)))
    with pytest.raises(InputError, match="Did you mean 'mass'"):
        Targets(("masses",))


def test_a_prompt_in_two_regions_finds_the_nearer_one_only():
    films = [film("a", ("mass", "benign", (40, 50, 20)), ("mass", "benign", (55, 50, 20)))]
    prompts = {"a": [Prompt(52, 50, 3), Prompt(53, 50, 2), Prompt(51, 50, 1)]}
    judged = score_prompts(films, prompts, Targets()).prompts
    assert (judged.outcome.tolist(), judged.finding.tolist()[:2]) == (["hit", "hit", "repeat"], [2, 1])


def test_no_prompts_find_nothing():
    assert score_prompts(FILMS, {}, Targets()).at(4)[["tp", "fp", "fn"]].tolist() == [0, 0, 3]


@given(st.lists(st.builds(Prompt, st.integers(10, 80), st.integers(10, 80), st.integers(-2, 2)), max_size=30))
def test_the_order_of_rows_does_not_matter_and_every_prompt_counts_once(prompts):
    forth, back = (score_prompts(FILMS, {"a": prompts[::step]}, Targets()).curve for step in (1, -1))
    assert forth.equals(back)
    assert forth.tp.iloc[-1] + forth.fp.iloc[-1] == len(prompts)
