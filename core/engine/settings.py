"""The request. Flags, API keywords, controls, URLs, rerun commands and manifests all come from its fields."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from mammobench.core.data.reading import NONE, Reading, SecondReading
from mammobench.core.errors import InputError
from mammobench.core.options import (
    Assignments,
    Name,
    Option,
    Options,
    Span,
    Switch,
    Value,
    each_of,
    parse_value,
)
from mammobench.core.words import spell

DEFAULT_FOLDS = 5
BOOTSTRAP_REPEATS = 25
MAX_SPLITS = 5000
SCHEMES = ("folds", "test_size", "bootstrap", "split_by")  # the ways to split, of which a request has one
TARGETS = ("sensitivity", "specificity")


@dataclass(frozen=True, kw_only=True)
class Threshold(Option):
    """A probability, or what the threshold that is chosen must do."""

    @property
    def allowed(self) -> str:
        return (
            "a probability such as 0.3, 'balanced', or a target such as 'sensitivity:0.95' or "
            "'specificity:0.9', with a number above 0 and up to 1"
        )

    def check(self, value: Any, owner: str = "") -> Value:
        if isinstance(value, str) and ":" in value:
            aim, _, typed = (part.strip() for part in value.partition(":"))
            if aim in TARGETS and not isinstance(target := parse_value(typed), str) and 0 < target <= 1:
                return f"{aim}:{spell(target)}"
        return super().check(value)

    def refusal(self, value: Any, owner: str = "") -> InputError:
        return InputError(f"`{self.name}=` must be {self.allowed}, not {value!r}.")


def aim_of(threshold: str) -> tuple[str, float]:
    """Such as ("sensitivity", 0.95) or ("balanced", 0)."""
    aim, _, target = threshold.partition(":")
    return aim, float(target or 0)


@dataclass(frozen=True, kw_only=True)
class Settings(Options):
    """Which methods to compare, and how. Every combination of the values in its tuples runs."""

    reducers: tuple[str, ...] | None = Name(
        label="Reducers",
        help="What each classifier is given in place of the raw features.",
        many=True,
        metavar="A,B",
        usual="the cheap ones that apply",
        bespoke=True,
    ).field()
    classifiers: tuple[str, ...] | None = Name(
        label="Classifiers",
        help="The models to compare.",
        many=True,
        metavar="A,B",
        usual="the cheap ones that apply",
        bespoke=True,
    ).field()
    features: tuple[int, ...] = Option(
        label="Features",
        help="How many components, clusters or columns each reducer keeps.",
        default=(),
        many=True,
        span=Span(int, 1, 100_000),
        metavar="3,10|1-30",
        usual="each reducer's own",
        bespoke=True,
    ).field()
    folds: tuple[int, ...] = Option(
        label="Folds",
        help="Each fold is tested once, by a model trained on the others.",
        default=(),
        many=True,
        span=Span(int, 2, MAX_SPLITS),
        section="splits",
        usual=str(DEFAULT_FOLDS),
        bespoke=True,
    ).field()
    test_size: tuple[float, ...] = Option(
        label="Test share",
        help="The share of patients kept aside for the test. The rest are for training.",
        default=(),
        many=True,
        span=Span(float, 0.01, 0.99),
        section="splits",
        metavar="F",
        bespoke=True,
    ).field()
    bootstrap: bool = Switch(
        label="Bootstrap",
        help="Trains on a resample, and tests the patients that it missed.",
        section="splits",
        bespoke=True,
    ).field()
    split_by: str | None = Name(
        label="Split by a column",
        help="A column that says train or test; of any other, such as the site, each value is left "
        "out in turn.",
        section="splits",
        metavar="COL",
        bespoke=True,
    ).field()
    train_fraction: tuple[float, ...] = Option(
        label="Training-set size",
        help="The share of each training part that is used. The test cases stay the same.",
        default=(1.0,),
        many=True,
        span=Span(float, 0.001, 1),
        section="splits",
        metavar="F",
        bespoke=True,
    ).field()
    repeats: int | None = Option(
        label="Repeats",
        help="Splits the cases afresh this many times, which evens out a lucky shuffle.",
        span=Span(int, 1, 1000),
        section="splits",
        usual=f"1, or {BOOTSTRAP_REPEATS} for the bootstrap",
        condition="",
        offered=lambda dataset, chosen: not (chosen.bootstrap or chosen.split_by or dataset.has_own_split),
        slider=(1, 100),
    ).field()
    seed: int = Option(
        label="Seed",
        help="Fixes the shuffles and every random start.",
        default=0,
        span=Span(int, 0, 2**32 - 1),
        section="splits",
        condition="",
    ).field()
    scale: bool = Switch(
        label="Scale the features",
        help="Gives each feature the same spread, as measured on the training part.",
        default=True,
        condition="unscaled",
    ).field()
    groups: bool = Switch(
        label="Keep patients apart",
        help="Keeps a patient from being both trained on and tested, which would flatter every method.",
        default=True,
        section="splits",
        condition="",
        offered=lambda dataset, chosen: dataset.can_overlap,
    ).field()
    missing: str = Option(
        label="Cases with gaps",
        help="Impute fills a gap with the training part's median. Drop leaves the case out.",
        default="impute",
        words=("impute", "drop"),
        condition="cases with gaps left out",
        offered=lambda dataset, chosen: dataset.incomplete.any(),
    ).field()
    metric: str | None = Name(
        label="Metric",
        help="What ranks the rows, and what tuning chooses by.",
        section="choosing",
        metavar="NAME",
        usual="auc with a reference or if the rarer class is under a quarter of the cases, else accuracy",
        bespoke=True,
    ).field()
    tune: bool = Switch(
        label="Tune",
        help="Chooses each method's parameters and feature count inside each training part, on inner folds. "
        "Lists of values are then the search space, and a single value stays fixed.",
        section="choosing",
        bespoke=True,
    ).field()
    calibrate: bool = Switch(
        label="Calibrate",
        help="Turns scores into probabilities that can be believed, by Platt scaling on inner folds.",
        section="choosing",
        bespoke=True,
    ).field()
    threshold: float | str | None = Threshold(
        label="Threshold",
        help="The probability above which a case is flagged. With balanced or a target, "
        "each split chooses its own on inner folds.",
        span=Span(float, 0, 1),
        words=("balanced",),
        section="choosing",
        metavar="P|balanced|sensitivity:P|specificity:P",
        usual="0.5, or 0 for a margin",
        bespoke=True,
    ).field()
    reference: str | None = Name(
        label="Reference",
        help="A column that is already a score, such as BI-RADS, to hold the methods against. It is positive "
        "from the cut up, and is then no predictor.",
        section="competing",
        metavar="COL[:CUT]",
        usual="the dataset's own, if it has one; none turns that off",
        bespoke=True,
    ).field()
    ensemble: bool = Switch(
        label="Ensemble",
        help="Adds the mean probability of the methods as a row of its own.",
        section="competing",
        bespoke=True,
    ).field()
    members: tuple[str, ...] = Name(
        label="Members",
        help="The methods that the ensemble averages. Choose them before you see their results.",
        default=(),
        many=True,
        section="competing",
        metavar="REDUCER+CLASSIFIER,..",
        usual="all of them",
        bespoke=True,
    ).field()
    add: tuple[str, ...] = Name(
        label="Add clinical columns",
        help="What is already known, such as BI-RADS or age. Each method is fused with these columns, beside "
        "the method alone and the columns alone. They are then no predictors of the methods.",
        default=(),
        many=True,
        section="competing",
        metavar="COL,..",
        bespoke=True,
    ).field()
    unit: str | None = Name(
        label="One verdict for each",
        help="A column that names each case's lesion, breast or patient. That gets the mean of its cases' "
        "scores, and has the disease if any of them does. Nothing is fitted again.",
        section="judging",
        metavar="COL",
        usual="each case",
        bespoke=True,
    ).field()
    device: str = Option(
        label="Device",
        help="Where the image networks run.",
        default="auto",
        words=("auto", "cpu", "cuda", "mps"),
        section="hardware",
        bespoke=True,
    ).field()
    params: Mapping[str, tuple[Value, ...]] = Assignments(
        label="Parameters",
        help="Values for a method's parameter, such as svm-rbf.C=0.1,1,10.",
        metavar="NAME.PARAM=VALUE[,VALUE]",
        bespoke=True,
    ).field()

    def __post_init__(self) -> None:
        super().__post_init__()
        if bool(self.folds) + bool(self.test_size) + self.bootstrap > 1:
            raise InputError("Choose one way to split: `folds=`, `test_size=` or `bootstrap=`.")
        if self.members:
            object.__setattr__(self, "ensemble", True)
        if self.repeats == self._usual_repeats:  # so that equal requests are equal
            object.__setattr__(self, "repeats", None)

    @property
    def _usual_repeats(self) -> int:
        return BOOTSTRAP_REPEATS if self.bootstrap else 1

    @property
    def n_repeats(self) -> int:
        return self.repeats or self._usual_repeats

    @property
    def methods(self) -> tuple[str, ...]:
        return *(self.reducers or ()), *(self.classifiers or ())

    def has_reference(self, own: str = "") -> bool:
        """`own` is the dataset's, which holds where the request names none."""
        return (self.reference or own) not in ("", NONE)

    @property
    def adjusts(self) -> bool:
        """Whether a fit's scores or predictions are changed once it is made."""
        return self.calibrate or self.threshold is not None

    @property
    def adjusts_on_inner(self) -> bool:
        """Whether that takes inner held-out scores, as a plain threshold does not."""
        return self.calibrate or isinstance(self.threshold, str)

    @property
    def is_nested(self) -> bool:
        """Whether any method may need inner folds. `Experiment.is_nested` knows of margins too."""
        return self.tune or self.adjusts_on_inner or bool(self.add)

    @property
    def threshold_in_words(self) -> str:
        if not isinstance(self.threshold, str):
            return "" if self.threshold is None else f"threshold {spell(self.threshold)}"
        aim, target = aim_of(self.threshold)
        return f"threshold set for {100 * target:g}% {aim}" if target else "balanced threshold"

    def without_columns(self) -> Self:
        """For another dataset, which has other columns."""
        return self.but(
            **{option.name: None for option, _ in self.changed() if option.metavar.startswith("COL")}
        )

    def conditions(self) -> list[str]:
        """What a reader must know of the settings that are not at their defaults."""
        chosen = ("tuned" * self.tune, "calibrated" * self.calibrate, self.threshold_in_words)
        return [*filter(None, chosen)] + [
            option.condition.format(label=option.label.lower(), value=", ".join(map(spell, each_of(value))))
            for option, value in self.changed()
            if option.condition and not option.bespoke
        ]


OPTIONS = Reading.options() | SecondReading.options() | Settings.options()
