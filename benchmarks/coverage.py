"""Do the intervals, ties and tests keep their promises? Prints the tables of docs/statistics.md.

Run from the repository root: python -m benchmarks.coverage
"""

import argparse
import time
import zlib
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.simulation import Setting, simulate
from mammobench.core.analysis.stats.held_out import HeldOut
from mammobench.core.analysis.stats.metrics import intervals, value
from mammobench.core.analysis.stats.resampling import head_to_head, lead

SEED = 200  # not among those on which the constants in core/analysis/stats/metrics.py were chosen
WEAK, STRONG = 0.62, 0.955  # ideal AUCs at which the fitted models reach about 0.60 and 0.95
NOISE = Setting(auc=0.5, prevalence=0.5)
DESIGNS = {
    "5 folds": Setting(),
    "5 folds, 1 to 5 cases a patient": Setting(most_cases=5),
    "5 folds x 10": Setting(repeats=10),
    "One hold-out": Setting(scheme="holdout"),
    "Hold-out x 20": Setting(scheme="holdout", repeats=20),
    "Bootstrap x 20": Setting(scheme="bootstrap", repeats=20),
    "Bootstrap x 20, 1 to 5 cases a patient": Setting(scheme="bootstrap", repeats=20, most_cases=5),
}
HARD = {
    "Pure noise": NOISE,
    "Near-perfect scores": Setting(auc=0.9995),
    "About 15 cancers": Setting(prevalence=0.05),
    "60 patients": Setting(patients=60),
    "60 patients, 20 features, weak signal": Setting(patients=60, features=20, auc=0.7),
    "Nearest neighbour": Setting(learner="1-nn", methods=3),
    "Hold-out x 100, 20 features": Setting(scheme="holdout", repeats=100, features=20, methods=3),
}
COMPARISONS = DESIGNS | {
    "5 folds, similar methods": Setting(alike=0.9),
    "5 folds, strong signal": Setting(auc=STRONG),
    "5 folds, weak signal": Setting(auc=WEAK),
    "Bootstrap x 20, weak signal": Setting(auc=WEAK, scheme="bootstrap", repeats=20),
    "Pure noise": NOISE,
    "Nearest neighbour, 150 patients": Setting(learner="1-nn", auc=0.97, patients=150),
    "About 15 cancers": HARD["About 15 cancers"],
    "60 patients, 20 features, weak signal": HARD["60 patients, 20 features, weak signal"],
}
SIZES = {
    "70 methods, 569 cases": Setting(methods=70, patients=569),
    "70 methods, 569 cases, 100 repeats": Setting(methods=70, patients=569, repeats=100),
    "1,000 methods, 569 cases": Setting(methods=1000, patients=569),
    "20 methods, 110,000 cases": Setting(methods=20, patients=110_000),
}


def studies(setting: Setting, runs: int, seed: int) -> Iterator[tuple[HeldOut, dict[str, np.ndarray]]]:
    rng = np.random.default_rng([seed, zlib.crc32(repr(setting).encode())])  # no two rows share their luck
    return (simulate(setting, rng) for _ in range(runs))


def coverage(setting: Setting, runs: int, seed: int = SEED) -> dict[str, float]:
    """How often each interval holds the truth; also the mean true AUC and width of accuracy's interval."""
    found = []
    for held_out, truth in studies(setting, runs, seed):
        bounds = intervals(held_out)
        covered = {name: (low <= truth[name]) & (truth[name] <= high) for name, (low, high) in bounds.items()}
        found.append(covered | {"true_auc": truth["auc"], "width": np.ptp(bounds["accuracy"], axis=0)})
    return _means(found)


def comparisons(setting: Setting, metric: str, runs: int, seed: int = SEED) -> dict[str, float]:
    """How often `lead` and `head_to_head` see a difference, and how far the winner's estimates are off."""
    found = []
    for held_out, truth in studies(setting, runs, seed):
        result = lead(held_out, metric)
        ends = replace(held_out, scores=held_out.scores[[0, -1]], predicted=held_out.predicted[[0, -1]])
        found.append(
            {
                "any_excluded": not result.tied.all(),
                "last_excluded": not result.tied[-1],
                "truly_best_excluded": not result.tied[truth[metric].argmax()],
                "significant": head_to_head(ends, metric).p_value < 0.05,
                "last_behind": truth[metric][0] - truth[metric][-1],
                "winner": value(held_out, metric)[result.best],
                "expected": result.expected,
                "winner_truth": truth[metric][result.best],
            }
        )
    return _means(found)


def _means(found: list[dict]) -> dict[str, float]:
    return {name: float(np.mean([run[name] for run in found])) for name in found[0]}


def print_coverage(runs: int, seed: int) -> None:
    graded = [
        (name, replace(setting, auc=auc)) for name, setting in DESIGNS.items() for auc in (WEAK, 0.85, STRONG)
    ]
    for title, settings in (("Coverage, %", graded), ("Coverage in hard settings, %", HARD.items())):
        _header(title, "True AUC", "Accuracy", "Sensitivity", "Specificity", "AUC", "Accuracy's width")
        for name, setting in settings:
            found = coverage(setting, runs, seed)
            covered = (_percent(found[key]) for key in ("accuracy", "sensitivity", "specificity", "auc"))
            _row(name, f"{found['true_auc']:.3f}", *covered, f"{found['width']:.3f}")


def print_false_differences(runs: int, seed: int) -> None:
    _header("20 equal methods, %", "Ties: accuracy", "Ties: AUC", "Test: accuracy", "Test: AUC")
    for name, setting in COMPARISONS.items():
        both = [
            comparisons(replace(setting, methods=20), metric, runs, seed) for metric in ("accuracy", "auc")
        ]
        _row(name, *(_percent(found[key]) for key in ("any_excluded", "significant") for found in both))
    _header("20 equal methods by sensitivity, %", "Ties", "Test", "The truly best fit is excluded")
    for name in ("5 folds", "5 folds, weak signal", "Pure noise"):
        found = comparisons(replace(COMPARISONS[name], methods=20), "sensitivity", runs, seed)
        _row(name, *(_percent(found[key]) for key in ("any_excluded", "significant", "truly_best_excluded")))


def print_power(runs: int, seed: int) -> None:
    _header("One of 20 is worse", "Metric", "Truly behind by", "Excluded, %", "Test finds it, %")
    for name in ("5 folds", "5 folds, similar methods"):
        for metric in ("accuracy", "auc"):
            for handicap in (0.05, 0.15):
                found = comparisons(
                    replace(COMPARISONS[name], methods=20, handicap=handicap), metric, runs, seed
                )
                seen = (_percent(found[key]) for key in ("last_excluded", "significant"))
                _row(name, metric, f"{found['last_behind']:.3f}", *seen)


def print_picking(runs: int, seed: int) -> None:
    _header("The best of 50", "Metric", "Winner's score", "Corrected", "Truth")
    for name in ("Pure noise", "5 folds", "About 15 cancers"):
        for metric in ("accuracy", "auc"):
            found = comparisons(replace(COMPARISONS[name], methods=50), metric, runs, seed)
            _row(name, metric, *(f"{found[key]:.3f}" for key in ("winner", "expected", "winner_truth")))


def print_speed(seed: int) -> None:
    _header("Intervals and ties, CPU ms", "By accuracy", "By AUC")
    for name, setting in SIZES.items():
        held_out, _ = next(studies(setting, 1, seed))
        _row(name, *(f"{_milliseconds(held_out, metric):.0f}" for metric in ("accuracy", "auc")))


def _milliseconds(held_out: HeldOut, metric: str) -> float:
    times = []
    for _ in range(3):
        unsorted = replace(held_out)  # a copy without the cached placements
        start = time.process_time()
        intervals(unsorted)
        lead(unsorted, metric)
        times.append(time.process_time() - start)
    return 1000 * float(np.median(times))


def _percent(share: float) -> str:
    return f"{100 * share:.1f}"


def _header(*cells: str) -> None:
    print()
    _row(*cells)
    _row(*["---"] * len(cells))


def _row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=500, help="simulated studies for each row")
    parser.add_argument("--seed", type=int, default=SEED)
    args = parser.parse_args()
    with threadpool_limits(1):
        for table in (print_coverage, print_false_differences, print_power, print_picking):
            table(args.runs, args.seed)
        print_speed(args.seed)


if __name__ == "__main__":
    main()
