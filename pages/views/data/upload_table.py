"""The preview of an uploaded table: what each column is for, proposed and open to change."""

from collections.abc import Callable
from dataclasses import dataclass, field

import streamlit as st

from mammobench.core.analysis.compare.headline import Headline
from mammobench.core.data import limits
from mammobench.core.data.checks import run_checks
from mammobench.core.data.tables.choices import Choices, Proposal, propose
from mammobench.core.data.tables.conversion import to_dataset
from mammobench.core.data.tables.table import Table
from mammobench.core.errors import InputError
from mammobench.core.words import plural
from mammobench.pages.widgets import keys
from mammobench.pages.widgets.show import plain

from .checks import show_notes, show_warnings

KeepButton = Callable[[tuple[Table, Choices] | None], None]
HEAD_ROWS, HEAD_COLUMNS = 8, 60


@dataclass
class TableDraft:
    file_id: str
    table: Table
    proposals: dict[str | None, Proposal] = field(default_factory=dict)  # by outcome column
    also_left_out: set[str] = field(default_factory=set)  # so that these outlive a change of the others

    def proposal(self, target: str | None) -> Proposal:
        if target not in self.proposals:
            self.proposals[target] = propose(self.table, target=target)
        return self.proposals[target]

    def key(self, *parts: str | None) -> str:
        """A choice that depends on others has them in its key, so it is proposed afresh when they change."""
        return f"{keys.DRAFT_PREFIX}{self.file_id}{parts}"


def preview_table(draft: TableDraft, keep_button: KeepButton) -> Headline:
    table = draft.table
    with st.container(border=True):
        choices = _choose(draft)
    said, dataset = _question(draft, choices), None
    if said is None:
        try:
            dataset = to_dataset(table, choices)
        except InputError as error:
            said = Headline("These choices cannot be used.", str(error))
        else:
            said = Headline(
                f"{table.name} is ready to compare: {plural(len(dataset), 'case')} with "
                f"{plural(len(dataset.feature_names), 'feature')}.",
                f"The positive class is “{dataset.positive}”, with {plural(dataset.truth.sum(), 'case')}. "
                "Check the choices below, then keep it.",
            )
    keep_button(None if dataset is None else (table, choices))
    if dataset is not None:
        show_warnings(run_checks(dataset))
    _show_head(table, choices)
    show_notes(table.notes if dataset is None else dataset.notes)
    return said


def _choose(draft: TableDraft) -> Choices:
    names, (left, right) = list(draft.table.places), st.columns(2)
    proposed = draft.proposal(None).choices.target
    target = left.selectbox(
        "Outcome column",
        names,
        None if proposed is None else names.index(proposed),
        key=draft.key("target"),
        placeholder="Choose the column with the diagnosis",
        help="What the methods learn to predict. Rows with no outcome are left out.",
    )
    if target is None or not 2 <= len((proposal := draft.proposal(target)).counts) <= limits.CATEGORIES:
        return Choices(target)
    positive = right.pills(
        "Labels that mean disease",
        list(proposal.counts),
        selection_mode="multi",
        default=proposal.choices.positive,
        format_func=lambda label: plain(f"“{label}” · {plural(proposal.counts[label], 'row')}"),
        key=draft.key("positive", target),
        wrap=True,
        help="The **positive class**: sensitivity is the share of these that are found. "
        "Every other label counts as no disease.",
    )
    names.remove(target)
    left, right = st.columns(2)
    patients: list[str | None] = [None, *names]
    group = left.selectbox(
        "Patient column",
        patients,
        patients.index(proposal.choices.group),
        lambda name: "(none: each row is a different patient)" if name is None else name,
        key=draft.key("group", target),
        help="Rows with the same id stay on one side of every split. The column is not a feature.",
    )
    reasons, names = proposal.reasons, [name for name in names if name != group]
    drop = right.multiselect(
        "Columns to leave out",
        names,
        [name for name in names if name in reasons or name in draft.also_left_out],
        lambda name: f"{name} ({reasons[name]})" if name in reasons else name,
        key=draft.key("drop", target, group),
        placeholder="None",
        wrap=True,
        help="Every other column is a **feature**, which the methods learn from. "
        "Leave out ids, and whatever was recorded after the diagnosis.",
    )
    draft.also_left_out = set(drop) - reasons.keys()
    return Choices(target, tuple(positive), group, tuple(drop))


def _question(draft: TableDraft, choices: Choices) -> Headline | None:
    """What is still to be said, in the page's words and not the command line's."""
    table, target = draft.table, choices.target
    if target is None:
        size = f"{plural(len(table), 'row')} and {plural(len(table.columns), 'column')}"
        return Headline("Which column is the outcome?", f"{table.name} has {size}. Its first rows are below.")
    labels = len(draft.proposal(target).counts)
    if not 2 <= labels <= limits.CATEGORIES:
        return Headline(
            f"“{target}” cannot be the outcome: it has {plural(labels, 'different value')}.",
            f"Choose a column with 2 to {limits.CATEGORIES} labels, such as benign and malignant.",
        )
    if not choices.positive and labels == 2:
        return Headline(
            f"Which label of “{target}” means disease?",
            "Choose it below. A wrong guess would swap sensitivity and specificity.",
        )
    if not choices.positive:
        return Headline(
            f"Which labels of “{target}” mean disease?",
            f"It has {labels} labels. Choose one or more below; the rest count as no disease.",
        )
    if len(choices.positive) == labels:
        return Headline("Not every label can mean disease.", "Leave at least one unchosen, to compare with.")
    if len(choices.drop) + bool(choices.group) + 1 == len(table.columns):
        return Headline("No column is left to learn from.", "A comparison needs at least one feature.")
    return None


def _show_head(table: Table, choices: Choices) -> None:
    roles = {choices.target: "outcome", choices.group: "patient"} | dict.fromkeys(choices.drop, "left out")
    names = sorted(table.places, key=lambda name: name not in roles)[:HEAD_COLUMNS]
    config = {
        name: st.column_config.Column(f"{roles[name].capitalize()}: {name}")
        for name in names
        if name in roles
    }
    st.dataframe(table.head(HEAD_ROWS)[names], column_config=config)
    some = f", and {len(names)} of {len(table.columns):,} columns" * (len(names) < len(table.columns))
    st.caption(f"The first rows{some}, as they were read. On the left is each row's line in the file.")
