"""Controls that are made from data: the fields of `Settings`, and the parameters of catalogue entries."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from mammobench.core.engine.sliders import numeric_positions
from mammobench.core.errors import InputError
from mammobench.core.methods import catalogue
from mammobench.core.methods.spec import Method
from mammobench.core.options import Option, Param, Switch, Value, each_of, parse_value
from mammobench.core.words import spell

from . import keys


def control(option: Option) -> Any:
    """Its key in the URL is the field's name."""
    how: dict[str, Any] = {"key": option.name, "help": option.help, **keys.KEPT}
    if isinstance(option, Switch):
        return st.toggle(option.label, option.default, **how)
    if option.slider:
        return st.slider(option.label, *option.slider, option.default or option.slider[0], **how)
    if option.span and not (option.words or option.many):
        kind, low, high, _ = option.span
        return st.number_input(option.label, kind(low), kind(high), option.default, **how)
    if option.words and not option.span:
        how |= {"default": option.default, "required": True, "format_func": str.capitalize}
        return st.segmented_control(option.label, option.words, **how)
    typed = st.text_input(option.label, placeholder=option.usual, **how)
    return option.parse(typed) if typed.strip() else None


def in_url(option: Option, value: Any) -> str:
    """The value as its `control` displays it, which is what Streamlit reads from a URL."""
    if isinstance(option, Switch):
        return str(value).lower()
    typed = ",".join(map(spell, each_of(value)))
    return typed.capitalize() if option.words and not option.span else typed


def choose_parameters(names: Sequence[str], kind: str, decided: Collection[str] = ()) -> dict[str, Value]:
    """Shows one method's controls, and gives every method's values that differ from their defaults."""
    entries = {}
    for entry in (catalogue.method(name, kind) for name in names):
        known = (param for param in entry.params if param.span or param.words)  # a user's have no range
        if free := tuple(param for param in known if f"{entry.name}.{param.name}" not in decided):
            entries[entry.label] = replace(entry, params=free)
    if not entries:
        st.caption("These methods have no parameters to set.")
        return {}
    help_ = "Whose parameters to show. Those that you have changed stay in view."
    label = st.selectbox("Method", list(entries), key=keys.TUNED_METHOD, help=help_, persist_state="session")
    shown = entries[label]
    for param in shown.params:
        _control(shown, param, kind)
    for reducer in (catalogue.reducer(name) for name in names if name in catalogue.REDUCERS):
        for name, value in reducer.classifier_defaults.get(shown.name, {}).items():
            st.caption(f"Behind {reducer.label}, {name} is {spell(value)} until you move it.")
        if reducer.name == shown.name:
            for param in shown.params:
                if param.name == reducer.replaces_count and param.default != "off":
                    st.caption(f"A number under Features overrides “{param.label}” until you move it.")
    changed: dict[str, Value] = {}
    for entry in entries.values():
        moved = [param for param in entry.params if _value(entry, param, kind) != param.default]
        if moved and entry is not shown:
            st.markdown(f"**{entry.label}**")
            for param in moved:
                _control(entry, param, kind)
        changed |= {f"{entry.name}.{param.name}": _value(entry, param, kind) for param in moved}
    return changed


def key_of(entry: Method, param: Param, kind: str) -> str:
    prefix = keys.ROI_PREFIX if kind == "images" and "params" in entry.on_images else ""
    return f"{prefix}{entry.name}.{param.name}"


def _value(entry: Method, param: Param, kind: str) -> Value:
    """A link may set a parameter whose control has not been drawn yet, or between its stops."""
    key = key_of(entry, param, kind)
    try:
        return param.check(
            parse_value(st.session_state.get(key, st.query_params.get(key, spell(param.default))))
        )
    except InputError:  # Streamlit drops other impossible values in a URL too
        return param.default


def _control(entry: Method, param: Param, kind: str) -> None:
    key, default = key_of(entry, param, kind), spell(param.default)
    stops = {*map(spell, [*numeric_positions(param), _value(entry, param, kind)])} - set(param.words)
    options = [*param.words, *sorted(stops, key=float)]
    if param.span:
        st.select_slider(param.label, options, default, key=key, help=param.help, **keys.KEPT)
    else:
        st.segmented_control(
            param.label, options, default=default, required=True, key=key, help=param.help, **keys.KEPT
        )
