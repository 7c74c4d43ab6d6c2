"""Do the images, or the measurements, add to what is already known?"""

from collections.abc import Sequence
from dataclasses import replace
from operator import itemgetter

import numpy as np
import pandas as pd

from mammobench.core.engine.results import Outcome, Results
from mammobench.core.engine.splits import Protocol
from mammobench.core.stats import metrics
from mammobench.core.stats.resampling import RESAMPLES, against_last
from mammobench.core.words import columns_in_words

from . import names
from .gather import gather
from .headline import Headline, difference_in_words, judged_noun, p_in_words
from .leaderboard import NAMING, identify

PARTS = ("columns", "alone", "both")
COLUMNS = [
    *(*NAMING, "method", "unit"),
    *(f"{part}{end}" for part in PARTS for end in ("", "_low", "_high")),
    *(f"over_{part}{end}" for part in PARTS[:2] for end in ("", "_low", "_high", "_p")),
]
# The AUC, since what a score adds shows in the order of the cases, and hardly in calls at one threshold.
_AUC = metrics.METRICS["auc"]
CAPTION = (
    "Every figure is an AUC. Each gain has a paired 95% interval, which suits a method that was chosen "
    "beforehand."
)


def _rows_of(results: Results, protocol: Protocol) -> tuple[list[Outcome], Outcome | None]:
    """The fused rows, and the columns alone."""
    rows = [each for each in results.finished(protocol) if each.added and results.cohort.has_outcomes]
    return [each for each in rows if not each.is_columns], next(
        (each for each in rows if each.is_columns), None
    )


def _unfused(outcome: Outcome) -> Outcome:
    return replace(outcome, fits=tuple(replace(fit, scores=fit.alone) for fit in outcome.fits))  # type: ignore[arg-type]


def _label(outcome: Outcome, results: Results) -> str:
    varied = names.varied_params(each.combination for each in results.outcomes)
    return names.method_label(names.unfused(outcome.combination), varied)


def added_table(results: Results, protocols: Sequence[Protocol] = ()) -> pd.DataFrame:
    """Each fused row's AUC beside the columns' and the method's own, the best first in each protocol."""
    records = []
    for protocol in protocols or results.splits:
        (fused, columns), own = _rows_of(results, protocol), []
        for outcome in fused if columns else ():
            assert columns
            sides = {"columns": columns, "alone": _unfused(outcome), "both": outcome}
            found = metrics.measured(gather(results, protocol, list(sides.values())), ["auc"])
            row = identify(outcome) | {
                "method": _label(outcome, results),
                "unit": judged_noun(results.cohort),
            }
            for place, part in enumerate(sides):
                row |= {part + end: found["auc" + end][place] for end in ("", "_low", "_high")}
            for part in PARTS[:2]:
                gain = against_last(gather(results, protocol, [outcome, sides[part]]), "auc")
                ends = {"": gain.difference, "_low": gain.low, "_high": gain.high, "_p": gain.p_value}
                row |= {f"over_{part}{end}": value for end, value in ends.items()}
            own.append(row)
        records += sorted(own, key=itemgetter("both"), reverse=True)
    return pd.DataFrame(records, columns=COLUMNS)


def printed(table: pd.DataFrame) -> pd.DataFrame:
    def gains(part: str) -> list[str]:
        ends = table[[f"over_{part}{end}" for end in ("", "_low", "_high")]].to_numpy()
        return ["{:+.3f} ({:+.3f} to {:+.3f})".format(*each).replace("-", "−") for each in ends]

    headings = {"alone": "Alone", "columns": "Columns", "both": "Both"}
    return pd.DataFrame(
        {"Method": list(table["method"])}
        | {heading: list(map(_AUC.show, table[part])) for part, heading in headings.items()}
        | {"Gain over the columns": gains("columns"), "Gain over the method": gains("alone")}
    )


def added_headline(results: Results, protocol: Protocol) -> Headline | None:
    """Of the fused row with the highest AUC. None while there is none."""
    fused, columns = _rows_of(results, protocol)
    if not (fused and columns) or np.isnan(values := _AUC.value(gather(results, protocol, fused))).all():
        return None
    best = fused.pop(int(np.nanargmax(values)))
    gain = against_last(gather(results, protocol, [best, *fused, columns]), "auc")
    both, alone, known = map(
        _AUC.show, _AUC.value(gather(results, protocol, [best, _unfused(best), columns]))
    )
    what, added = (
        "images" if results.cohort.kind == "images" else "other features",
        columns_in_words(results.settings.add),
    )
    if gain.p_value >= 0.05:
        answer = f"The {what} are not shown to add to {added}"
    else:
        answer = f"The {what} add to {added}" if gain.difference > 0 else f"The {what} spoil {added}"
    return Headline(
        f"{answer}: the AUC goes from {known} to {both}.",
        f"The paired difference in AUC is {difference_in_words(gain, 'auc')} ({p_in_words(gain.p_value)})"
        + f", allowing for the best of {len(fused) + 1} fused methods" * bool(fused)
        + f". That is with {_label(best, results)}, whose own AUC is {alone}.",
    )


def methods_text(results: Results) -> list[str]:
    if not any(all(_rows_of(results, protocol)) for protocol in results.splits):
        return []
    return [
        "The fused model with the highest AUC was compared with the added columns alone by a two-sided "
        f"paired test that allows for the number of fused models ({RESAMPLES:,} bootstrap resamples of "
        "patients)."
    ]
