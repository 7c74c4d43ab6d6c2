"""The request. Flags, API keywords, controls, URLs, rerun commands and manifests all come from its fields."""

from collections.abc import Mapping
from dataclasses import dataclass

from mammobench.core.data.reading import Reading, SecondReading
from mammobench.core.errors import InputError
from mammobench.core.options import Assignments, Name, Option, Options, Span, Switch, Value, each_of
from mammobench.core.words import spell

DEFAULT_FOLDS = 5
BOOTSTRAP_REPEATS = 25
MAX_SPLITS = 5000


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
        offered=lambda dataset, chosen: not (chosen.bootstrap or dataset.has_own_split),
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

    def conditions(self) -> list[str]:
        """What a reader must know of the settings that are not at their defaults."""
        return [
            option.condition.format(label=option.label.lower(), value=", ".join(map(spell, each_of(value))))
            for option, value in self.changed()
            if option.condition and not option.bespoke
        ]


OPTIONS = Reading.options() | SecondReading.options() | Settings.options()
