"""A request on a dataset, with its defaults filled in and checked before anything is fitted."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from itertools import chain, product

from mammobench.core.data.dataset import Dataset
from mammobench.core.data.giveaway import require_confirmed
from mammobench.core.data.units import check_whole
from mammobench.core.errors import InputError, unknown_name
from mammobench.core.methods import catalogue
from mammobench.core.methods.spec import Carrier, Reducer
from mammobench.core.options import Value
from mammobench.core.stats.metrics import check_metric, ranking_metric

from . import named_columns
from .fusing import Columns
from .given_splits import given_splits
from .members import checked_members, needs_inner
from .settings import DEFAULT_FOLDS, MAX_SPLITS, Settings
from .splits import INNER_FOLDS, Protocol, Split, known_truth
from .stored_splits import all_cases, inner_splits_of, splits_of, usable_cases

COUNT = "features"  # the feature count's name among the parameters
MAX_FITS = 200_000
MAX_INDICES = 500_000_000  # cases times splits, at 8 bytes each


class Experiment:
    def __init__(
        self,
        dataset: Dataset,
        settings: Settings,
        max_fits: int = MAX_FITS,
        max_indices: int = MAX_INDICES,
        to_deploy: bool = False,
    ) -> None:
        """A model `to_deploy` is checked and trained as for a second file, so no splits are drawn."""
        dataset, settings = named_columns.apply(dataset, settings)
        require_confirmed(dataset, settings.add)
        has_reference = settings.has_reference(dataset.reference)
        if to_deploy:  # with nothing to judge, nothing competes
            dataset = replace(dataset, predictions=None, reference="")
            settings = settings.but(reference=None, split_by=None)
        self.dataset = dataset
        if settings.metric:
            check_metric(settings.metric)
        self.classifiers = _names(
            settings.classifiers, catalogue.DEFAULT_CLASSIFIERS[dataset.kind], "classifier"
        )
        self.reducers = _names(settings.reducers, self._default_reducers(), "reducer")
        if both := set(self.reducers) & set(self.classifiers):
            raise InputError(f"{min(both)} names both a reducer and a classifier. Rename one.")
        self.protocols = (
            (Protocol("external"),) if to_deploy else _given(dataset, settings) or _protocols(settings)
        )
        self.settings = settings.but(
            reducers=self.reducers,
            classifiers=self.classifiers,
            folds=[each.drawn_folds for each in self.protocols if each.drawn_folds],
            train_fraction=[each.train_fraction for each in self.protocols],
            params={name: self._checked_param(name, values) for name, values in settings.params.items()},
        )
        self.settings = checked_members(self.settings)
        pairs = product(self.reducers, self.classifiers)
        self.is_nested = settings.tune or any(needs_inner(self.settings, *pair) for pair in pairs)
        self.columns = Columns.of(dataset, settings.add) if settings.add else None
        self._check_size(max_fits, max_indices)
        drawing = settings.seed, settings.groups, settings.missing
        self.splits = {
            each: (all_cases(dataset, settings.missing),) if to_deploy else splits_of(dataset, each, *drawing)
            for each in self.protocols
        }
        check_whole(dataset, ((split.train, split.test) for split in chain(*self.splits.values())))
        if settings.tune:
            known = known_truth(dataset, self.splits)
            self.settings = self.settings.but(metric=ranking_metric(settings.metric, known, has_reference))
        self.inner_splits = self._inner_splits()
        self._training_cases = {
            each: min(len(split.train) for split in chain(self.splits[each], *self.inner_splits[each]))
            for each in self.protocols
        }
        self._check_features()

    def _inner_splits(self) -> dict[Protocol, tuple[tuple[Split, ...], ...]]:
        settings = self.settings
        return {
            each: inner_splits_of(self.dataset, each, settings.seed, settings.groups, splits)
            if self.is_nested
            else ()
            for each, splits in self.splits.items()
        }

    def on_all_cases(self) -> "Experiment":
        """With one split, that trains on every case there is to train on. Its test scores mean nothing."""
        whole = copy(self)
        whole.splits = {
            each: splits if each.is_given else (all_cases(self.dataset, self.settings.missing),)
            for each, splits in self.splits.items()
        }
        whole.inner_splits = whole._inner_splits()
        return whole

    @property
    def fewest_training_cases(self) -> int:
        return min(self._training_cases.values())

    def training_cases(self, protocol: Protocol) -> int:
        """In its smallest training part, inner ones included."""
        return self._training_cases[protocol]

    @property
    def lists(self) -> dict[str, tuple[Value, ...]]:
        """The values that the user gave, for parameters and for the feature count."""
        return {**self.settings.params, **({COUNT: self.settings.features} if self.settings.features else {})}

    def most_features(self, entry: Reducer) -> int:
        return max(1, entry.max_count(self.fewest_training_cases, self.dataset.n_columns))

    def _check_size(self, max_fits: int, max_indices: int) -> None:
        """Before any split is drawn, since those can take gigabytes."""
        splits, cases = sum(protocol.n_splits for protocol in self.protocols), len(self.dataset)
        check_fits(len(self.reducers) * len(self.classifiers) * splits, max_fits, self.settings)
        # An inner split holds only the training cases, so five come to about four outer ones.
        if splits > (most := max_indices // (cases * (INNER_FOLDS if self.is_nested else 1))):
            raise InputError(
                f"That is {splits:,} splits of {cases:,} cases; the limit for so many cases is "
                f"{most:,}. Use fewer folds or repeats."
            )

    def _default_reducers(self) -> tuple[str, ...]:
        """The cheap reducers, and for a network that reads pixels, none."""
        usual = catalogue.DEFAULT_REDUCERS[self.dataset.kind]
        networks = [catalogue.classifier(name).network for name in self.classifiers]
        if self.dataset.kind == "table" or not any(networks):
            return usual
        return (catalogue.NO_REDUCER, *(() if all(networks) else usual))

    def _checked_param(self, name: str, values: tuple[Value, ...]) -> tuple[Value, ...]:
        owner, dot, short = name.partition(".")
        if not dot:
            raise InputError(f"Name the parameter as METHOD.PARAMETER, such as svm-rbf.C, not '{name}'.")
        owner = next((each for each in (*self.reducers, *self.classifiers) if each == owner), owner)
        known = {param.name: param for param in catalogue.method(owner, self.dataset.kind).params}
        if owner not in (*self.reducers, *self.classifiers):
            raise InputError(f"{name} is set, but {owner} is not among the methods. Add it, or drop {name}.")
        if not known:
            raise InputError(f"{owner} has no parameters here. Drop {name}.")
        if short not in known:
            raise unknown_name(f"{owner} parameter", short, known)
        if not values:
            raise InputError(f"{name} needs a value: {known[short].allowed}.")
        return known[short].check_all(values, owner)

    def _check_features(self) -> None:
        if not self.settings.features:
            return
        # A count that only some of the protocols can give is skipped in the others.
        columns, rows = self.dataset.n_columns, max(map(self.training_cases, self.protocols))
        entries = [catalogue.reducer(name, self.dataset.kind) for name in self.reducers]
        counted = [entry for entry in entries if entry.default_count and self.dataset.kind in entry.inputs]
        for entry in counted or entries:
            most = entry.max_count(rows, columns)
            if max(self.settings.features) > most:
                if most == columns:
                    cause = f"{self.dataset.name} has only {columns} features"
                elif most == rows:
                    split = "an inner split" if self.is_nested else "a split"
                    cause = f"{split} has only {rows} training cases"
                else:
                    cause = f"{entry.label} gives no more than {most} here"
                raise InputError(
                    f"{max(self.settings.features)} features were asked for, but {cause}. Use 1 to {most}."
                )


def with_methods(settings: Settings, offered: Mapping[str, Sequence[str]], kind: str) -> Settings:
    """The request can name a methods file's entries. Where it names none of a kind, they all join."""
    usual = {"reducers": catalogue.DEFAULT_REDUCERS[kind], "classifiers": catalogue.DEFAULT_CLASSIFIERS[kind]}
    changes = {}
    for role, names in offered.items():
        carried = {name: name for name in names}
        known = [*carried, *(catalogue.REDUCERS if role == "reducers" else catalogue.CLASSIFIERS)]
        if (asked := getattr(settings, role)) is None:
            changes[role] = [*usual[role], *names] if names else None
            continue
        for name in asked:
            if name not in known and not isinstance(name, Carrier):
                raise unknown_name(role.removesuffix("s"), name, known)
        changes[role] = [name if isinstance(name, Carrier) else carried.get(name, name) for name in asked]
    return settings.but(**changes)


def check_fits(fits: int, max_fits: int, settings: Settings) -> None:
    if fits > max_fits:
        raise InputError(
            f"That is over the limit of {max_fits:,} fits in one request. "
            + f"Tuning fits every candidate {INNER_FOLDS} times in each split. " * settings.tune
            + "Use fewer methods, feature counts, parameter values or splits."
        )


def _names(chosen: tuple[str, ...] | None, default: tuple[str, ...], kind: str) -> tuple[str, ...]:
    known = catalogue.REDUCERS if kind == "reducer" else catalogue.CLASSIFIERS
    if chosen == ():
        raise InputError(f"Choose at least one {kind}.")
    for name in chosen or ():
        if name not in known and not isinstance(name, Carrier):
            raise unknown_name(kind, name, known)
    return chosen or default


def _protocols(settings: Settings) -> tuple[Protocol, ...]:
    if settings.bootstrap:
        schemes = [Protocol("bootstrap")]
    elif settings.test_size:
        schemes = [Protocol("holdout", test_size=size) for size in settings.test_size]
    else:
        schemes = [Protocol("kfold", folds=count) for count in settings.folds or (DEFAULT_FOLDS,)]
    protocols = tuple(
        replace(scheme, repeats=settings.n_repeats, train_fraction=fraction)
        for scheme in schemes
        for fraction in settings.train_fraction or (1.0,)
    )
    total = sum(protocol.n_splits for protocol in protocols) * (1 + INNER_FOLDS * settings.is_nested)
    if total > MAX_SPLITS:
        splits = f"{total:,} splits" + " with the inner ones" * settings.is_nested
        raise InputError(f"That is {splits}; the limit is {MAX_SPLITS:,}. Use fewer folds or repeats.")
    return protocols


def _given(dataset: Dataset, settings: Settings) -> tuple[Protocol, ...]:
    """The protocol of a second file or of a column. Empty where the splits are to be drawn."""
    drawing = ("folds", "test_size", "bootstrap", "train_fraction", "repeats")
    changed = {option.name: f"`{option.name}=`" for option, _ in settings.changed()}
    clashing = [changed[name] for name in changed if name in drawing]
    if not dataset.has_own_split:
        if not settings.split_by:
            return ()
        if clashing:
            raise InputError(
                f"`split_by=` gives the splits, so none is drawn. Leave out {' and '.join(clashing)}, or it."
            )
        usable = usable_cases(dataset, settings.missing)
        return (given_splits(dataset, settings.split_by, usable, settings.groups)[0],)
    if clashing := clashing + ["`split_by=`"] * bool(settings.split_by):
        raise InputError(
            "`external=` trains once on the whole first dataset and tests on the second, so there is nothing "
            f"to split. Leave out {' and '.join(clashing)}, or `external=`."
        )
    return (Protocol("external"),)
