"""The fits behind one row of a comparison, and how its outcome is read from the store."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from mammobench.core.methods import catalogue

from .choosing import Search, adjusted
from .combinations import Combination
from .members import needs_inner
from .results import Fit, Outcome, Problem
from .settings import Settings
from .spaces import Candidate
from .store import Store
from .tasks import Look, Unit

PENDING = Problem("pending", "")


@dataclass(frozen=True, eq=False)
class Row:
    combination: Combination
    settings: Settings
    fixed: tuple[Unit, ...]  # one a split, known from the start: the row's own fits, or its untuned ones
    searches: tuple[Search, ...] = ()  # one a split, if anything is chosen on inner scores
    candidates: list[Candidate] = field(default_factory=list)  # of each search

    @property
    def units(self) -> list[Unit]:
        """All that can be fitted at once."""
        return [unit for search in self.searches for unit in search.needs] + list(self.fixed)

    @property
    def later(self) -> tuple[Search, ...]:
        """Each adds one more fit, once its inner fits are stored."""
        return self.searches if self.combination.space else ()

    def closer_look(self, look: Look, splits: int | None) -> "Row":
        """Its first so many splits, or all, fitted so as to keep what the look finds."""

        def looked_at(units: list[Unit] | tuple[Unit, ...]) -> list[Unit]:
            return [replace(unit, look=look) for unit in units]

        part = slice(look.first_split, splits and look.first_split + splits)
        searches = tuple(replace(search, outer=looked_at(search.outer)) for search in self.searches[part])
        fixed = () if self.later else tuple(looked_at(self.fixed[part]))
        return replace(self, fixed=fixed, searches=searches)

    def outcome(self, store: Store, problems: Mapping[str, Problem]) -> Outcome:
        fits = []
        for number in range(len(self.searches or self.fixed)):
            if (fit := self._fit(number, store)) is None:
                return Outcome(self.combination, *self._problem(store, problems))
            fits.append(fit)
        untuned = [_stored(unit, store) for unit in self.fixed] if self.later else []
        if None in untuned and not any(unit.key in problems for unit in self.fixed):
            return Outcome(self.combination, *PENDING)
        note = " ".join(dict.fromkeys([*(fit.note for fit in fits if fit.note), *_remarks(fits)]))
        beside = () if None in untuned else tuple(fit for fit in untuned if fit)
        return Outcome(self.combination, "ok", note, tuple(fits), beside)

    def _fit(self, number: int, store: Store) -> Fit | None:
        inner = None
        if not self.searches:
            fit = _stored(self.fixed[number], store)
        else:
            search = self.searches[number]
            if (best := search.best(store)) is None or not (fit := _stored(search.outer[best], store)):
                return None
            fit = replace(fit, chosen=self.candidates[best].chosen, edges=self.candidates[best].edges)
            if needs_inner(self.settings, *self.combination.names):
                if not (inner := search.held_out(store, [search.inner[best]])):
                    return None
                by_case = np.empty(inner.case.max() + 1)
                by_case[inner.case] = inner.scores[0]
                fit = replace(fit, inner=by_case[search.outer[best].stage.split.train])
        if fit is None or not self.settings.adjusts:
            return fit
        probabilities = catalogue.classifier(self.combination.classifier.name).probabilities
        return adjusted(fit, inner, self.settings, probabilities)

    def _problem(self, store: Store, problems: Mapping[str, Problem]) -> Problem:
        if not problems:
            return PENDING
        for search in self.later:
            for candidate, folds in zip(self.candidates, search.inner, strict=True):
                if problem := next((problems[unit.key] for unit in folds if unit.key in problems), None):
                    where = f" That was in tuning, at {candidate}." * (problem.status == "failed")
                    return Problem(problem.status, problem.note.rstrip(".") + "." + where)
        units = [search.winner(store) for search in self.later] or self.units
        return next((problems[unit.key] for unit in units if unit and unit.key in problems), PENDING)


def _stored(unit: Unit, store: Store) -> Fit | None:
    record = store.results.get(unit.key)
    return Fit.from_record(*record) if record else None


def _remarks(fits: list[Fit]) -> list[str]:
    edges = Counter(edge for fit in fits for edge in fit.edges.items())
    mostly = "mostly " * (len(fits) > 1)
    remarks = [
        f"The choice of {name} was {mostly}at the {end} edge of its space, so a wider list may do better."
        for (name, end), count in edges.items()
        if 2 * count > len(fits)
    ]
    if any(fit.threshold == -np.inf for fit in fits):
        remarks.append("In at least one split, the threshold that was chosen flags every case.")
    return remarks
