"""The sidebar's choice of methods and splits, which Compare, Sweep and Inspect share."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from mammobench.core.data.dataset import Dataset
from mammobench.core.engine.results import Results
from mammobench.core.engine.settings import BOOTSTRAP_REPEATS, DEFAULT_FOLDS, OPTIONS, Settings
from mammobench.core.engine.sliders import FOLDS, TEST_SHARES, feature_counts
from mammobench.core.engine.splits import Protocol
from mammobench.core.errors import InputError
from mammobench.core.memory import remembered
from mammobench.core.methods import catalogue
from mammobench.core.methods.spec import USUAL_COUNT

from . import keys
from .live import Request
from .page_change import overrule_link
from .parameters import choose_parameters, control
from .second_file import offer_second_file, with_second_file
from .source import choose_entry

Keywords = dict[str, Any]  # some fields of `Settings`
OWN_COUNT = "own"
SCHEMES = ("Folds", "Hold-out", "Bootstrap")


def choose_request() -> Request:
    return begin_request()()


def begin_request() -> Callable[[], Request]:
    """Draws all but the two main sliders. What it returns draws those, so a fragment can hold them."""
    entry = choose_entry()
    if isinstance(source := entry.open(), Dataset):
        source = with_second_file(source, entry.token)
    with st.sidebar:
        if isinstance(source, Results):
            part = _part_of_saved(source)
            return lambda: Request(part, part.settings)
        scheme, sliders = _begin_sizes(source, ())
        settings = choose_details(source, Settings.of(**scheme, **choose_methods(source)))
        offer_second_file(source)
    return lambda: Request(source, settings.but(**sliders()))


def _prefix(dataset: Dataset) -> str:
    return keys.ROI_PREFIX if dataset.kind == "images" else ""


def choose_methods(
    dataset: Dataset, prefix: str = "", defaults: tuple[Collection[str], Collection[str]] | None = None
) -> Keywords:
    """`defaults` are the reducers and classifiers to start with, if not the cheap ones."""
    kind = dataset.kind
    first = defaults or (catalogue.DEFAULT_REDUCERS[kind], catalogue.DEFAULT_CLASSIFIERS[kind])
    reducers = [name for name, entry in catalogue.REDUCERS.items() if kind in entry.inputs]
    classifiers = [name for name, entry in catalogue.CLASSIFIERS.items() if kind in entry.inputs]
    chosen = _method_pills(prefix + _prefix(dataset), reducers, first[0], classifiers, first[1])
    if catalogue.NO_REDUCER not in chosen["reducers"] and any(
        catalogue.classifier(name).wants_pictures for name in chosen["classifiers"]
    ):
        st.caption("The image networks read the pixels, so they run only with **No reducer** on.")
    return chosen


def _method_pills(
    prefix: str,
    reducers: Sequence[str],
    default_reducers: Collection[str],
    classifiers: Sequence[str],
    default_classifiers: Collection[str],
) -> dict[str, Any]:
    def pills(label: str, key: str, names: Sequence[str], default: Collection[str]) -> list[str]:
        entries = [catalogue.method(name) for name in names]
        chosen = st.pills(
            label,
            names,
            selection_mode="multi",
            default=list(default),
            format_func=lambda name: catalogue.method(name).label,
            key=prefix + key,
            help="\n\n".join(f"**{entry.label}.** {entry.explanation}" for entry in entries),
            **keys.KEPT,
        )
        return [name for name in names if name in chosen]

    return {
        "reducers": pills("Reducers", keys.REDUCERS, reducers, default_reducers),
        "classifiers": pills("Classifiers", keys.CLASSIFIERS, classifiers, default_classifiers),
    }


def choose_sizes(dataset: Dataset, swept: Collection[str] = ()) -> Keywords:
    """The feature count and the splits. A sweep leaves out the controls of what it varies."""
    scheme, sliders = _begin_sizes(dataset, swept)
    return scheme | sliders()


def _begin_sizes(dataset: Dataset, swept: Collection[str]) -> tuple[Keywords, Callable[[], Keywords]]:
    count_place = st.container()
    scheme = None if dataset.has_own_split or "folds" in swept or "test_size" in swept else _scheme()
    split_place = st.container()

    def sliders() -> Keywords:
        with count_place:
            count = {} if "features" in swept else {"features": _feature_count(dataset)}
        with split_place:
            return count | (_split_size(scheme) if scheme else {})

    return {"bootstrap": True} if scheme == "Bootstrap" else {}, sliders


def _scheme() -> str:
    return st.segmented_control(
        "Splits",
        SCHEMES,
        default="Folds",
        required=True,
        key=keys.SCHEME,
        width="stretch",
        help="**Folds** test every case once, a part at a time. **Hold-out** tests one random share. "
        "**Bootstrap** trains on a resample and tests the patients that it missed.",
        **keys.KEPT,
    )


def _split_size(scheme: str) -> Keywords:
    if scheme == "Folds":
        help_ = OPTIONS["folds"].help
        return {"folds": st.slider("Folds", FOLDS[0], FOLDS[-1], DEFAULT_FOLDS, **_slider(keys.FOLDS, help_))}
    if scheme == "Hold-out":
        help_ = OPTIONS["test_size"].help
        return {
            "test_size": st.select_slider("Test share, %", TEST_SHARES, 30, **_slider(keys.TEST_SIZE, help_))
            / 100
        }
    help_ = "How many resamples are drawn."
    return {"repeats": st.slider("Resamples", 5, 100, BOOTSTRAP_REPEATS, 5, **_slider(keys.RESAMPLES, help_))}


def _slider(key: str, help_: str) -> dict[str, Any]:
    return {"key": key, "help": help_, "on_change": overrule_link, "args": (key,), **keys.KEPT}


def _feature_count(dataset: Dataset) -> list[int]:
    counts = feature_counts(dataset)
    help_ = OPTIONS["features"].help
    options: list[Any] = [*counts]
    if dataset.kind == "images":
        options.insert(0, OWN_COUNT)
        help_ += f" At “{OWN_COUNT}”, PCA keeps 90% of the variance, NMF 30 parts and STDA 10 vectors a side."
    if len(options) < 2:
        return []
    start = OWN_COUNT if dataset.kind == "images" else min(USUAL_COUNT, counts[-1])
    count = st.select_slider("Features", options, start, **_slider(_prefix(dataset) + keys.FEATURES, help_))
    return [] if count == OWN_COUNT else [int(count)]


def choose_details(dataset: Dataset, chosen: Settings) -> Settings:
    """Adds what few people change: the methods' parameters, and every setting with no control of its own."""
    with st.expander("Parameters"):
        params = choose_parameters(chosen.methods, dataset.kind)
    with st.expander("Repeats and preprocessing"):
        offered = [
            each for each in Settings.options().values() if not each.bespoke and each.offered(dataset, chosen)
        ]
        return chosen.but(params=params, **{option.name: control(option) for option in offered})


def _part_of_saved(results: Results) -> Results:
    protocols = {protocol.label: protocol for protocol in results.splits}
    label = st.selectbox(
        "Splits",
        list(protocols),
        key=keys.SAVED_PROTOCOL,
        disabled=len(protocols) == 1,
        help="A saved comparison has only the splits that it was run with.",
    )
    reducers, classifiers = results.settings.reducers or (), results.settings.classifiers or ()
    # A key of its own, since another file holds other methods.
    prefix = f"{keys.SAVED_PREFIX}{results.origin['digest'][:4]}_"
    chosen = _method_pills(prefix, reducers, reducers, classifiers, classifiers)
    if not all(chosen.values()):
        raise InputError("Choose at least one reducer and one classifier.")
    return _part(results, protocols[label], frozenset([*chosen["reducers"], *chosen["classifiers"]]))


@remembered
def _part(results: Results, protocol: Protocol, methods: frozenset[str]) -> Results:
    outcomes = tuple(
        outcome
        for outcome in results.outcomes
        if (each := outcome.combination).protocol == protocol
        and {each.reducer.name, each.classifier.name} <= methods
    )
    return replace(results, splits={protocol: results.splits[protocol]}, outcomes=outcomes)
