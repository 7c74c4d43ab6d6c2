"""Deleting an upload: its files, its running work, its results and what the server remembers of it."""

import streamlit as st

from mammobench.core.data import registry
from mammobench.core.workspace import Watch, workspace

from . import keys
from .source import label_of
from .upload_tokens import drop_token


def delete_button(token: str) -> None:
    with st.popover("Delete this upload", icon=":material/delete:", width="stretch"):
        st.markdown("This removes the data and all its results from the server, for everyone with the link.")
        st.button("Delete for good", type="primary", on_click=_delete, args=(token,))


def _delete(token: str) -> None:
    erase(token)
    drop_token(token)
    st.session_state[keys.NEXT_DATASET] = label_of(registry.listed()[0])
    st.toast("The upload and its results are deleted.", icon=":material/delete:")


def erase(token: str) -> None:
    digests = workspace().erase(token)
    for key, value in st.session_state.to_dict().items():
        if isinstance(value, Watch) and value.plan.experiment.dataset.digest in digests:
            del st.session_state[key]
