"""What every study has: a paper's protocol as ordinary experiments, and a way to rerun it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from mammobench.core.data.dataset import Dataset
from mammobench.core.engine.experiment import Experiment
from mammobench.core.engine.results import Results
from mammobench.core.engine.settings import Settings

PRACTICES = {"published": "As published", "today": "With today's practice"}


@dataclass(frozen=True, eq=False)
class Part:
    """One experiment of a study."""

    name: str
    data: Callable[[], Dataset]
    published: Mapping[str, Any]  # the keywords of its `Settings`
    today: Mapping[str, Any] = field(default_factory=dict)  # those that today's practice changes

    def settings(self, practice: str) -> Settings:
        return Settings.of(**{**self.published, **(self.today if practice == "today" else {})})

    def experiment(self, practice: str) -> Experiment:
        return Experiment(self.data(), self.settings(practice))


@dataclass(frozen=True, kw_only=True)
class Asked:
    """How a study is to be rerun, and the means to do it."""

    practice: str
    rerun: bool  # fit the models, though their results ship
    save: Path | None  # a folder for those results
    rois: Callable[[str], Dataset] | None  # reads the user's ROIs, for a task
    task: str | None
    fit: Callable[[Sequence[Part]], dict[Part, Results]]
    tell: Callable[..., None]  # takes paragraphs and tables; an empty paragraph is a blank line


@dataclass(frozen=True, eq=False, kw_only=True)
class Study(ABC):
    """A paper. Its kind says how a rerun is set beside it: see `TableStudy` and `RoiStudy`."""

    name: str
    label: str
    source: str
    protocol: Mapping[str, str]  # by practice: what is run, and why
    errata: tuple[str, ...]

    @abstractmethod
    def rerun(self, asked: Asked) -> tuple[list[pd.DataFrame], list[Results]]:
        """Tells how the paper fares. Returns each table beside our figures, and the results behind them."""

    def introduction(self, practice: str) -> list[str]:
        return [self.source, "", f"{PRACTICES[practice]}: {self.protocol[practice]}", ""]


def cells(values: pd.Series, spell: Callable[[float], str] = "{:.1%}".format) -> list[str]:
    """A column of a study's table as people read it, on the page, in the terminal and in the docs."""
    return ["–" if pd.isna(value) else spell(value).replace("-", "−") for value in values]


def points(share: float) -> str:
    return f"{100 * share:+z.1f}"
