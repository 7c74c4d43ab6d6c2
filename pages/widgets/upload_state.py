"""This browser's uploads as a tab sees them: choosing one by its address, deleting it, and losing it."""

from collections.abc import Collection

import streamlit as st

from mammobench.core.data import owners, uploads
from mammobench.core.data.dataset import Dataset
from mammobench.core.data.owners import Upload
from mammobench.core.workspace import Watch, workspace

from . import keys
from .visitor import visitor

LOOK_SECONDS = 2
NOT_HERE = (
    "An upload opens only in the browser that uploaded it, so a copied address gives nobody the data. "
    "If it is someone else's, ask them for a shared link. If it was yours, it has been deleted."
)


def my_uploads() -> list[Upload]:
    """With those that are shared with this browser. The newest is first."""
    return owners.readable_by(visitor())


def is_read_only(dataset: Dataset) -> bool:
    """Whether it is someone else's upload, to which no file can be added."""
    theirs = (uploads.salt_of(each.token) for each in my_uploads() if not is_mine(each))
    return bool(dataset.salt) and dataset.salt.startswith(tuple(theirs))


def is_mine(upload: Upload) -> bool:
    return upload.owner == visitor()


def absent_choices(key: str, known: Collection[str]) -> list[str]:
    """What this tab or its address has chosen, though there is no such thing.

    Streamlit would put the first option in its place unnoticed, so a list keeps these, to explain them.
    """
    deleted = st.session_state.get(keys.DELETED, ())
    named = dict.fromkeys(filter(None, (st.session_state.get(key), st.query_params.get(key))))
    return [each for each in named if each not in known and not any(label in each for label in deleted)]


def delete(upload: Upload) -> None:
    """An upload that is only shared with this browser just leaves its list."""
    before = my_uploads()
    if upload in before and is_mine(upload):
        workspace().erase(upload.token)
    elif upload in before:
        owners.stop_reading(upload, visitor())
    st.session_state.setdefault(keys.DELETED, []).extend(each.label for each in {*before} - {*my_uploads()})
    release_deleted()


def release_deleted() -> None:
    for key, value in st.session_state.to_dict().items():
        if isinstance(value, Watch) and uploads.is_deleted(value.plan.experiment.dataset):
            del st.session_state[key]


@st.fragment(run_every=LOOK_SECONDS)
def while_readable(upload: Upload) -> None:
    """Draws the page anew once the upload is deleted or no longer shared, so that no tab goes on with it."""
    if not owners.may_read(upload, visitor()):
        release_deleted()
        workspace().forget_deleted()
        st.rerun()
