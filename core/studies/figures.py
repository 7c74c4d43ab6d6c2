"""The kinds of figure that a paper has: curves with claims to judge, and pictures to draw again."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from mammobench.core.engine.results import Results

from .spec import Part
from .spread import is_complete

SLIGHT = 0.01  # a difference in accuracy that counts as little
OURS = "Drawn from our rerun, not copied from the paper."
CAVEAT = (
    "Claims are paraphrased, and judged on our means. Differences of a few tenths of a point can turn round "
    "with other splits."
)


@dataclass(frozen=True)
class Claim:
    """Something that a paper says in words, and what the rerun finds."""

    published: str
    rerun: str
    checks: tuple[bool, ...]  # one for each thing that it asserts

    @property
    def verdict(self) -> str:
        return "Holds" if all(self.checks) else "Holds in part" if any(self.checks) else "Does not hold"


Redrawn = tuple[pd.DataFrame, list[Claim]]  # a `spread_table` with a `line` for each curve, and the claims


@dataclass(frozen=True, eq=False)
class PaperFigure:
    """A paper's figure or passage that has no numbers to hold ours against, only claims."""

    name: str
    title: str
    parts: tuple[Part, ...]
    redraw: Callable[..., Redrawn]  # of the parts' results
    x: str | None  # the column that a curve runs along; None where there are only variants
    linked: Part  # the one experiment that stands for it
    beside: Part | None  # a second, for methods that the first cannot hold


def figure(
    name: str,
    title: str,
    *parts: Part,
    x: str | None = None,
    linked: Part | None = None,
    beside: Part | None = None,
) -> Callable[[Callable[..., Redrawn]], PaperFigure]:
    """Makes a figure of a function of its parts' results."""
    return lambda redraw: PaperFigure(name, title, parts, redraw, x, linked or parts[0], beside)


@dataclass(frozen=True, eq=False)
class Illustration:
    """A paper's figure that makes no claim. It shows its part's data, or one split fitted on request."""

    name: str
    title: str
    part: Part
    kind: Literal["correlations", "confusion", "scree", "projection"]
    terms: str
    caption: str
    dimensions: int = 2  # of a projection


def mean_accuracy(table: pd.DataFrame, along: str, lines: str = "classifier") -> pd.DataFrame:
    return table[table["metric"] == "accuracy"].pivot(index=along, columns=lines, values="rerun_mean")


def claim_table(figures: Iterable[PaperFigure], results: Mapping[Part, Results]) -> pd.DataFrame:
    """A row for each claim whose experiments have all finished."""
    rows = [
        (figure.name, claim.published, claim.rerun, claim.verdict)
        for figure in figures
        if all(is_complete(results[part]) for part in figure.parts)
        for claim in figure.redraw(*(results[part] for part in figure.parts))[1]
    ]
    return pd.DataFrame(rows, columns=["figure", "published_claim", "rerun", "verdict"])
