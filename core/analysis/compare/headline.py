"""The answer to "which method does best, and is the lead real?", in plain sentences."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mammobench.core.analysis.stats.metrics import METRICS
from mammobench.core.analysis.stats.resampling import HeadToHead
from mammobench.core.data.dataset import Cohort
from mammobench.core.engine.results import Results
from mammobench.core.engine.splits import Protocol
from mammobench.core.words import counted, plural, spell

from .leaderboard import BASELINE
from .second_file import left_out


@dataclass(frozen=True)
class Headline:
    answer: str
    lead: str


def with_interval(row: Any, metric: str, lead: str = "95% interval ") -> str:
    """Such as "97.9% (95% interval 96.2% to 98.9%)", from a leaderboard's row."""
    show = METRICS[metric].show
    if not METRICS[metric].interval:
        return show(row[metric])
    return f"{show(row[metric])} ({lead}{show(row[f'{metric}_low'])} to {show(row[f'{metric}_high'])})"


def describe(cohort: Cohort) -> str:
    positive = cohort.positive if _is_word(cohort.positive) else f"labelled “{cohort.positive}”"

    def cases(part: slice) -> str:
        count, patients = len(cohort.truth[part]), len(np.unique(cohort.patients[part]))
        return plural(count, "case") + f" of {plural(patients, 'patient')}" * (patients < count)

    def with_disease(part: slice) -> str:
        return f"{cases(part)}, {int(cohort.truth[part].sum()):,} {positive} (the positive class)"

    first, tested = cohort.files[0], cohort.files[-1]
    if not cohort.has_own_split:
        return f"{first.label}: {with_disease(first.cases)}"
    trained = f"Trained on {first.label}"
    if not cohort.has_outcomes:
        return f"{trained}: {with_disease(first.cases)}; applied to {tested.label}: {cases(tested.cases)}"
    return f"{trained}: {cases(first.cases)}; tested on {tested.label}: {with_disease(tested.cases)}"


def conditions(results: Results) -> list[str]:
    """What a reader must know beside the splits, where it is not the default."""
    cohort, settings = results.cohort, results.settings
    apart = (left_out(cohort) or "patients kept apart") if settings.groups else "patients NOT kept apart"
    return [apart] * (cohort.can_overlap and cohort.has_outcomes) + settings.conditions()


def held_fixed(results: Results) -> list[str]:
    """The splits, conditions and parameters that are the same for all rows, whose names do not show them."""
    splits = [protocol.label for protocol in results.splits if len(results.splits) == 1]
    params = [f"{name}={spell(each[0])}" for name, each in results.settings.params.items() if len(each) == 1]
    return [*splits, *conditions(results), *params]


def diseased(cohort: Cohort) -> str:
    """What to call the cases with the disease."""
    if cohort.positive.lower() in ("malignant", "cancer", "m") and not cohort.synthetic:
        return "cancers"
    noun = "phantoms" if cohort.synthetic else "cases"
    return (
        f"{cohort.positive} {noun}" if _is_word(cohort.positive) else f"{noun} labelled “{cohort.positive}”"
    )


def _is_word(label: str) -> bool:
    return label.isalpha() and len(label) > 4


def finds(row: pd.Series, cohort: Cohort, protocol: Protocol) -> str:
    """Such as "finds 204 of 212 cancers, with 5 false alarms"."""
    if protocol.tests_every_case:
        text = f"finds {counted(row['tp'])} of {counted(row['tp'] + row['fn'])} {diseased(cohort)}"
        alarms = f"{(count := counted(row['fp']))} false alarm{'s' * (count != '1')}"
        return f"{text}, with {alarms}" + " on average" * (protocol.repeats > 1)
    # Each split tests only some cases, so counts would not be the dataset's.
    return (
        f"finds {METRICS['sensitivity'].show(row['sensitivity'])} of {diseased(cohort)}, "
        f"with false alarms in {METRICS['specificity'].show(1 - row['specificity'])} of the rest"
    )


def headline(table: pd.DataFrame, cohort: Cohort, protocol: Protocol, metric: str) -> Headline | None:
    """Of one protocol's leaderboard. None while no method has the metric."""
    ranked = table[(table.index != BASELINE) & table[metric].notna()]
    if ranked.empty:
        return None
    best, baseline = ranked.iloc[0], table.loc[BASELINE]
    name, others, tied = METRICS[metric].in_sentence, len(ranked) - 1, int(ranked["tied_with_best"].sum()) - 1
    value = with_interval(best, metric)
    answer = f"{best['method']} {finds(best, cohort, protocol)}"
    if not others:
        sentences = [f"Its {name} is {value}."]
    else:
        if not tied:
            answer += ", clearly ahead of " + (
                "the other method" if others == 1 else f"the other {others} methods"
            )
        elif others == 1:
            answer += ", but the other method cannot be told apart from it"
        elif tied == others:
            answer += f", but none of the other {others} methods can be told apart from it"
        else:
            answer += f", but {tied} of the other {others} methods cannot be told apart from it"
        extreme = "highest" if METRICS[metric].sign > 0 else "lowest"
        level = int((ranked[metric] == best[metric]).sum()) - 1
        sentences = [
            f"It shares the {extreme} {name}, {value}, with {plural(level, 'other')}."
            if level
            else f"It has the {extreme} {name}, {value}.",
            "Allowing for the luck of picking the best, "
            f"expect {METRICS[metric].show(best['expected_of_best'])} on new patients.",
        ]
    if pd.notna(baseline[metric]):
        sentences.append(baseline_in_words(baseline, metric))
    return Headline(answer + ".", " ".join(sentences))


def baseline_in_words(baseline: pd.Series, metric: str) -> str:
    """Of a leaderboard's baseline row."""
    answers = baseline["method"].removeprefix("Baseline: always ")
    return f"Always answering “{answers}” scores {METRICS[metric].show(baseline[metric])}."


def duel(found: HeadToHead, first: str, second: str, metric: str) -> Headline:
    """Two methods head to head."""
    name = METRICS[metric].in_sentence
    if pd.isna(found.difference):
        return Headline(
            f"At least one of the two has no {name}.", f"It is empty when {METRICS[metric].undefined}."
        )

    def gap(value: float) -> str:
        return (f"{100 * value:+.1f}" if METRICS[metric].share else f"{value:+.3f}").replace("-", "−")

    if found.p_value < 0.05:
        winner, loser = (first, second) if METRICS[metric].sign * found.difference > 0 else (second, first)
        answer = f"{winner} beats {loser} on {name}."
    else:
        answer = f"{first} and {second} cannot be told apart on {name}."
    chance = "p < 0.001" if found.p_value < 0.001 else f"p = {found.p_value:.3f}"
    return Headline(
        answer,
        f"The first minus the second is {gap(found.difference)}{' points' * METRICS[metric].share} "
        f"(95% interval {gap(found.low)} to {gap(found.high)}); {chance} in a {found.test}. "
        "This suits a pair chosen beforehand: the leaderboard's marks also allow for picking among many.",
    )
