"""The sidebar's closed group for what is chosen inside each training part."""

from typing import Any

import streamlit as st

from mammobench.core.engine.settings import OPTIONS, TARGETS, Settings
from mammobench.core.stats.metrics import METRICS

from . import keys
from .board import asked_metric
from .parameters import control

USUAL, FIXED, BALANCED = "Usual", "A fixed probability", "Balanced"
RULES = {USUAL: "", FIXED: "", BALANCED: ""} | {f"A target {aim}": aim for aim in TARGETS}
_TUNE = (
    "Chooses each method's parameters and feature count inside each training part, on inner folds, by the "
    "metric that ranks the methods. The test cases play no part. It takes many more fits."
)
_THRESHOLD = (
    "The score above which a case is flagged. **Usual** is a probability of 0.5, or a margin of 0. "
    "**Balanced** gives the highest mean of sensitivity and specificity. That and the targets are chosen "
    "inside each training part, so the test cases come near a target without meeting it exactly."
)


def choose_choosing(can_tune: bool = True) -> dict[str, Any]:
    """Some fields of `Settings`. A sweep over a parameter or the feature count cannot also tune."""
    with st.expander("Tuning and threshold"):
        tune = st.toggle("Tune", key=keys.TUNE, help=_TUNE, disabled=not can_tune, **keys.KEPT) and can_tune
        if tune:
            st.caption("A parameter that you move under **Parameters** stays fixed.")
        elif not can_tune:
            st.caption("Tuning is off, since it would choose what this sweep varies.")
        return {"tune": tune, "calibrate": control(OPTIONS["calibrate"]), "threshold": _threshold()}


def _threshold() -> float | str | None:
    rule = st.selectbox("Threshold", list(RULES), key=keys.THRESHOLD_RULE, help=_THRESHOLD, **keys.KEPT)
    if aim := RULES[rule]:
        label, help_ = f"{METRICS[aim].label}, %", METRICS[aim].help
        return (
            f"{aim}:{st.slider(label, 50, 100, 90, key=keys.THRESHOLD_TARGET, help=help_, **keys.KEPT) / 100}"
        )
    if rule == FIXED:
        help_ = "An SVM gives a probability only with **Calibrate** on."
        return st.slider("Probability, %", 1, 99, 30, key=keys.THRESHOLD_AT, help=help_, **keys.KEPT) / 100
    return "balanced" if rule == BALANCED else None


def tuned_by_metric(settings: Settings, key: str = keys.METRIC) -> Settings:
    return settings.but(metric=asked_metric(key)) if settings.tune else settings
