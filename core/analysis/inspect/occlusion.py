"""Where a method looked: which ROIs are mapped together, by which split's model, and what the maps say."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

import numpy as np
import pandas as pd

from mammobench.core.analysis.compare.headline import Headline
from mammobench.core.analysis.compare.names import method_label, varied_params
from mammobench.core.data.dataset import UNKNOWN, Cohort, Dataset
from mammobench.core.engine.combinations import Combination
from mammobench.core.engine.looks.occlusion import SCORES, SQUARE, STARTS, covers, occlusion_of
from mammobench.core.engine.operating_point import as_margins
from mammobench.core.engine.plan import Plan
from mammobench.core.engine.results import Elsewhere, Outcome
from mammobench.core.engine.splits import Split
from mammobench.core.engine.tasks import Look
from mammobench.core.errors import InputError
from mammobench.core.words import quoted, some, spell

from .refits import Finish

MOST_VIEWS = 6
FAINTEST = 0.25  # a smaller change never gets the full colour, so that noise does not look like a finding
LIMITS = (
    "A map shows which squares change this model's score when they are hidden, and not where the disease is. "
    "Evidence that is spread out, or repeated elsewhere in the ROI, leaves no mark. A grey square is unlike "
    "any tissue, so the model may react to the square itself. Another split's model can give another map, "
    "and a plausible map does not make a score right."
)
_ASSESSMENTS = ("birads", "bi-rads", "bi_rads", "assessment")


@dataclass(frozen=True)
class Views:
    """The ROIs of one breast or, where breasts are unknown, of one patient."""

    cases: tuple[int, ...]
    split: int  # the first that tests them and trains on none of the patient's ROIs

    @property
    def look(self) -> Look:
        return occlusion_of(self.cases, self.split)


def with_images(cohort: Cohort) -> Dataset:
    if cohort.kind != "images":
        raise InputError(f"An occlusion map covers parts of an image, and {cohort.label} is a table.")
    if not isinstance(cohort, Dataset):
        raise InputError("An occlusion map needs the data. A saved comparison holds only the scores.")
    return cohort


def find_cases(dataset: Dataset, typed: Iterable[str]) -> list[int]:
    """By an ROI's path, its file's name with or without the suffix, its breast or its patient."""
    paths = [PurePath(str(name)) for name in dataset.names_of(np.arange(len(dataset)))]
    spellings = [
        [path.as_posix() for path in paths],
        [path.name for path in paths],
        [path.stem for path in paths],
        _cells(dataset, "breast"),
        [] if dataset.groups is None else list(map(str, dataset.groups)),
    ]
    cases = []
    for name in typed:
        if not (names := next((each for each in spellings if name and name in each), None)):
            raise InputError(
                f"{dataset.label} has no ROI, breast or patient {quoted(name)}. "
                f"Its ROIs have names such as {some(spellings[0][:2])}."
            )
        cases += [case for case, each in enumerate(names) if each == name]
    return cases


def views_of(dataset: Dataset, splits: Sequence[Split], case: int) -> Views:
    name, is_hers = dataset.names_of(np.array([case]))[0], dataset.patients == dataset.patients[case]
    testing = [number for number, split in enumerate(splits) if case in split.test]
    if not testing:
        raise InputError(f"No split tests {name}. Choose a test case, or use folds, which test every case.")
    if (number := next((each for each in testing if not is_hers[splits[each].train].any()), None)) is None:
        raise InputError(
            f"Every model that tested {name} also trained on her other ROIs, so its map would flatter it. "
            "Keep patients apart, with `groups=True`."
        )
    breasts, test = _cells(dataset, "breast"), np.sort(splits[number].test)
    cases = [each for each in test[is_hers[test]].tolist() if not breasts or breasts[each] == breasts[case]]
    start = cases.index(case) // MOST_VIEWS * MOST_VIEWS
    return Views(tuple(cases[start : start + MOST_VIEWS]), number)


def _cells(dataset: Dataset, *headings: str) -> list[str]:
    """The first such column as text, or nothing."""
    found = [dataset.attributes[name] for name in dataset.attributes if name.lower() in headings]
    return ["" if pd.isna(cell) else spell(cell) for cell in found[0].tolist()] if found else []


def whose(dataset: Dataset) -> list[str]:
    """What to call the views that each case is among."""
    names = dataset.names_of(np.arange(len(dataset))) if dataset.groups is None else dataset.groups
    breasts = _cells(dataset, "breast") or [""] * len(dataset)
    return [breast or str(name) for breast, name in zip(breasts, names, strict=True)]


@dataclass(frozen=True, eq=False)
class Maps:
    """One method's, of some views. `outcome` is its refit with their `look`."""

    dataset: Dataset
    method: str
    views: Views
    outcome: Outcome

    @property
    def scores(self) -> np.ndarray:
        return self.outcome.fits[0].diagnostics[SCORES][:, 0]

    @property
    def covered_scores(self) -> np.ndarray:
        """(views, squares)"""
        return self.outcome.fits[0].diagnostics[SCORES][:, 1:]

    @cached_property
    def falls(self) -> np.ndarray:
        """How much lower those are. In log-odds, since a probability near 0 or 1 hardly moves."""
        margins = as_margins(self.outcome.fits[0].diagnostics[SCORES], self.outcome.probabilities)
        return margins[:, :1] - margins[:, 1:]

    @cached_property
    def heat(self) -> np.ndarray:
        """(views, rows, columns): for each pixel, the mean fall over the squares that cover it."""
        hidden = covers()
        return np.tensordot(self.falls, hidden, 1) / hidden.sum(axis=0)

    @property
    def reach(self) -> float:
        """The change that gets the full colour. The views share it."""
        return max(float(np.abs(self.heat).max()), FAINTEST)

    @property
    def rois(self) -> np.ndarray:
        return self.dataset.features[np.array(self.views.cases)]

    @cached_property
    def about(self) -> pd.DataFrame:
        """A row for each view. A column that the data lacks is left out."""
        dataset, cases = self.dataset, np.array(self.views.cases)
        words = {0: dataset.negative, 1: dataset.positive, UNKNOWN: "unknown"}
        known = {"breast": ("breast",), "view": ("view",), "birads": _ASSESSMENTS}
        columns = {name: _cells(dataset, *headings) for name, headings in known.items()}
        return pd.DataFrame(
            {"method": self.method, "split": self.views.split + 1, "case": dataset.names_of(cases)}
            | {name: [cells[case] for case in cases] for name, cells in columns.items() if cells}
            | {"truth": [words[each] for each in dataset.truth[cases]], "score": self.scores}
        )

    @property
    def whose_model(self) -> str:
        said = f"The model is that of split {self.views.split + 1}"
        if self.dataset.knows_patients:
            return f"{said}, which never trained on this patient."
        return f"{said}. The patients are unknown, so it may have trained on this woman's other ROIs."

    @property
    def captions(self) -> list[str]:
        """Each has a line for the ROI, and one for its score, truth and BI-RADS."""
        captions = []
        for row in self.about.to_dict("records"):
            name, grade = PurePath(str(row["case"])).stem, row.get("birads")
            facts = [f"score {row['score']:.2f}", row["truth"]]
            facts += [f"BI-RADS {grade}" + " (incomplete)" * (grade == "0")] * bool(grade)
            captions.append(": ".join(filter(None, [row.get("view"), name])) + "\n" + " · ".join(facts))
        return captions

    def table(self) -> pd.DataFrame:
        """A row for each view and square, which starts `top` and `left` pixels into the ROI."""
        squares = pd.MultiIndex.from_product([STARTS, STARTS], names=["top", "left"]).to_frame(index=False)
        table = self.about.merge(squares.assign(side=SQUARE), how="cross")
        return table.assign(covered_score=self.covered_scores.ravel(), fall=self.falls.ravel())


def all_maps(
    plan: Plan, typed: Iterable[str], finish: Finish, among: Collection[Combination] | None = None
) -> list[Maps]:
    """Of the named cases, by every method that can run, or by those of them that are `among` these."""
    dataset = with_images(plan.experiment.dataset)
    rows = [each for each in plan.rows if not isinstance(each.classifier, Elsewhere)]
    asked = [each for each in rows if among is None or each in among]
    if not (possible := [each for each in asked if not isinstance(plan.rows[each], str)]):
        why = plan.rows[asked[0]] if asked else "That row's scores come from no single model of the images."
        raise InputError(f"There is no method to map. {why}")
    if not (cases := find_cases(dataset, typed)):
        raise InputError("Name at least one ROI, breast or patient to map.")
    wanted = dict.fromkeys(
        (views_of(dataset, plan.experiment.splits[each.protocol], case), each)
        for case in cases
        for each in possible
    )
    found, varied = [], varied_params(rows)
    for views, each in wanted:
        outcome, label = finish(plan.closer_look([each], views.look)).outcomes[0], method_label(each, varied)
        if outcome.status != "ok":
            raise InputError(f"{label} gave no map. {outcome.note}")
        label += f" ({each.protocol.label})" * (len(plan.experiment.splits) > 1)
        found.append(Maps(dataset, label, views, outcome))
    return found


def in_words(maps: Maps) -> Headline:
    view, square = np.unravel_index(np.abs(maps.falls).argmax(), maps.falls.shape)
    before, after = maps.scores[view], maps.covered_scores[view, square]
    return Headline(
        f"Covering the square that matters most takes a score from {before:.2f} to {after:.2f}."
        if abs(maps.falls[view, square]) >= FAINTEST
        else "No single square moves a score by much.",
        f"Orange marks what points to {maps.dataset.positive}, since covering it lowers the score. "
        f"Blue points to {maps.dataset.negative}. The strongest colour is a mean change of {maps.reach:.2f} "
        f"in the {'log-odds' if maps.outcome.probabilities else 'margin'}.",
    )
