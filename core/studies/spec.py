"""What a study is: the figures that a paper printed, and its protocol as ordinary experiments."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from mammobench.core.data.dataset import Dataset
from mammobench.core.engine.experiment import Experiment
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
class Printed:
    """A number in a paper's table, and the combination that reruns it."""

    row: str
    column: str
    value: float  # a fraction
    metric: str  # one of `spread.MEASURES`
    reducer: str = "none"
    classifier: str
    n_features: int | None = None
    test_size: float | None = None  # where the part has several
    like: str = "rerun_mean"  # which of our figures is of the same kind
    note: str = ""


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    title: str
    part: Part
    printed: tuple[Printed, ...]
    decimals: int  # of the fractions as printed, so that rounding never decides a verdict
    remark: str = ""  # what a reader of this table must know
    reading: str = ""  # of a table that comes twice: how this rerun reads the protocol


@dataclass(frozen=True)
class Claim:
    """Something that a paper says in words, and what the rerun finds."""

    published: str
    rerun: str
    checks: tuple[bool, ...]  # one for each thing that it asserts

    @property
    def verdict(self) -> str:
        return "Holds" if all(self.checks) else "Holds in part" if any(self.checks) else "Does not hold"


@dataclass(frozen=True, eq=False)
class Figure:
    """A paper's figure or passage that has no numbers to hold ours against, only claims."""

    name: str
    title: str
    parts: tuple[Part, ...]
    table: Callable[..., pd.DataFrame]  # of the parts' results
    claims: Callable[..., list[Claim]]  # of the same
    x: str | None = None  # the column that a curve runs along; None where there are only variants
    linked: Part | None = None  # the one experiment that stands for it, if that is not its first part


@dataclass(frozen=True, eq=False, kw_only=True)
class Study:
    name: str
    label: str
    source: str
    protocol: Mapping[str, str]  # by practice: what is run, and why
    errata: tuple[str, ...]
    parts: tuple[Part, ...] = ()
    tables: tuple[Table, ...] = ()
