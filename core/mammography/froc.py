"""Scores prompts against findings by the rule of the DDSM paper, as a free-response ROC (FROC) curve."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from mammobench.core.errors import InputError, unknown_name
from mammobench.core.words import plural

from .cases import KINDS, PATHOLOGIES, Film, Finding, Outline
from .detector import Prompt
from .outlines import contains

RATES = (0.25, 0.5, 1, 2, 4, 8)  # the false prompts a film at which sensitivity is quoted
HIT, REPEAT, OUTSIDE = "hit", "repeat", "outside"  # only a hit is a true prompt


@dataclass(frozen=True)
class Targets:
    """Which findings count. By default these are the paper's: all benign and malignant masses."""

    kinds: tuple[str, ...] = ("mass",)
    pathologies: tuple[str, ...] = PATHOLOGIES[:3]
    fits: Callable[[Finding], bool] = field(default=lambda finding: True, compare=False)  # a search of them

    def __post_init__(self) -> None:
        for what, chosen, known in (
            ("kind of finding", self.kinds, KINDS),
            ("pathology", self.pathologies, PATHOLOGIES),
        ):
            if unknown := [name for name in chosen if name not in known]:
                raise unknown_name(what, unknown[0], known)

    def __contains__(self, finding: Finding) -> bool:
        is_of_kind = any(kind in self.kinds for kind in finding.kinds)
        return is_of_kind and finding.pathology in self.pathologies and self.fits(finding)

    def name(self, count: int) -> str:
        return plural(count, "mass", "masses") if self.kinds == ("mass",) else plural(count, "finding")


EVERY_FINDING = Targets(KINDS, PATHOLOGIES)


@dataclass(frozen=True, eq=False)
class Froc:
    prompts: pd.DataFrame  # film, x, y, score, outcome, and the finding that it lies in; the best first
    films: int
    regions: int
    unlocated: int  # findings that would count, had they an outline

    @cached_property
    def curve(self) -> pd.DataFrame:
        """A row for each threshold, from one that shows no prompt. Equal scores come in together."""
        hits = self.prompts.outcome.eq(HIT).groupby(self.prompts.score).agg(["sum", "size"])[::-1].cumsum()
        found, shown = np.r_[0, hits["sum"]].astype(int), np.r_[0, hits["size"]].astype(int)
        return pd.DataFrame(
            {
                "threshold": np.r_[np.inf, hits.index],
                "false_prompts_per_film": (shown - found) / self.films,
                "sensitivity": found / self.regions,
                "tp": found,
                "fp": shown - found,
                "fn": self.regions - found,
                "films": self.films,
            }
        )

    def at(self, rate: float) -> pd.Series:
        """The curve's last row with at most `rate` false prompts a film. Nothing is interpolated."""
        return self.curve[self.curve.false_prompts_per_film <= rate].iloc[-1]


def score_prompts(films: Sequence[Film], prompts: Mapping[str, Sequence[Prompt]], targets: Targets) -> Froc:
    """A film with no prompts still counts, and so does one with no findings."""
    counting = {film.name: [finding for finding in film.findings if finding in targets] for film in films}
    regions = {
        name: {finding.number: finding.outline for finding in findings if finding.outline is not None}
        for name, findings in counting.items()
    }
    located = sum(map(len, regions.values()))
    if not located:
        raise InputError(
            f"No located finding of the chosen kind and pathology is on the {plural(len(films), 'film')}, "
            "so there is nothing to find. Choose other findings or cases."
        )
    rows = [(name, *row) for name in regions for row in _judge(prompts.get(name, ()), regions[name])]
    table = pd.DataFrame(rows, columns=["film", "x", "y", "score", "outcome", "finding"])
    table = table.astype({"score": float, "finding": "Int64"})
    ranked = table.sort_values("score", ascending=False, kind="stable", ignore_index=True)
    return Froc(ranked, len(films), located, sum(map(len, counting.values())) - located)


def _judge(prompts: Sequence[Prompt], regions: dict[int, Outline]) -> list[tuple]:
    """The best prompt in a region is true, and any other false. One prompt finds one region at most."""
    ranked = sorted(prompts, key=lambda prompt: (-prompt.score, prompt.y, prompt.x))
    places = np.array([prompt[:2] for prompt in ranked], float)
    inside = {number: contains(outline, places) for number, outline in regions.items()}
    rows: list[tuple] = []
    found = set()
    for rank, prompt in enumerate(ranked):
        around = [number for number in regions if inside[number][rank]]
        if unfound := [number for number in around if number not in found]:
            nearest = min(
                unfound, key=lambda number: np.hypot(*(regions[number].mean(axis=0) - places[rank]))
            )
            found.add(nearest)
            rows.append((*prompt, HIT, nearest))
        else:
            rows.append((*prompt, REPEAT, around[0]) if around else (*prompt, OUTSIDE, None))
    return rows
