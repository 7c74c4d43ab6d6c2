"""The visitor's second file: its uploader, and the dataset that joins it to the chosen one."""

import streamlit as st

from mammobench.core.data import second_file, uploads
from mammobench.core.data.dataset import Dataset
from mammobench.core.data.tables.reader import read_table
from mammobench.core.errors import InputError
from mammobench.core.workspace import workspace

from . import keys
from .show import plain
from .upload_delete import erase


def with_second_file(first: Dataset, first_token: str) -> Dataset:
    """Draws the second file, if there is one. One that does not suit `first` is set aside."""
    if not (token := _token()):
        return first
    with st.sidebar.container(border=True, horizontal=True, vertical_alignment="center"):
        name = st.container()  # filled last, so that a damaged file can still be removed
        help_ = "Deletes the second file and its results from the server."
        st.button("Remove", on_click=erase, args=(token,), type="tertiary", help=help_)
    try:
        name.markdown(f"Second file: **{plain(uploads.listed(token)[0].label)}**")
        return workspace().with_second(first, first_token, token)
    except InputError as error:
        st.warning(plain(f"The second file is not used. {error}"), icon=":material/info:")
        return first


def offer_second_file(first: Dataset) -> None:
    if _token():
        return
    with st.expander("Test on a second file"):
        what = (
            "A table with the same columns. Without outcomes, you get its scores."
            if first.kind == "table"
            else "A ZIP of ROIs, with class folders or a labels.csv."
        )
        st.file_uploader(
            "Second file",
            key=keys.SECOND_UPLOAD,
            on_change=_keep,
            args=(first,),
            help="Each method trains on the whole dataset, and is applied to this file. "
            "Only those with this page's link can see it.",
        )
        st.caption(what)
    if problem := st.session_state.pop(keys.SECOND_PROBLEM, None):
        st.warning(plain(problem), icon=":material/info:")


def _token() -> str:
    """A change of page empties the URL, and a reload the session, so each restores the other."""
    token = st.session_state.get(keys.SECOND_FILE) or st.query_params.get(keys.SECOND_FILE, "")
    if not uploads.exists(token):
        st.session_state.pop(keys.SECOND_FILE, None)
        st.query_params.pop(keys.SECOND_FILE, None)
        return ""
    st.session_state[keys.SECOND_FILE] = token
    if st.query_params.get(keys.SECOND_FILE) != token:
        st.query_params[keys.SECOND_FILE] = token
    return token


def _keep(first: Dataset) -> None:
    if not (file := st.session_state[keys.SECOND_UPLOAD]):
        return
    try:
        if first.kind == "table":
            table = read_table(file.getvalue(), file.name)
            second_file.with_table(first, table)  # so that only a file that fits is kept
            token = uploads.keep_second_table(table)
        else:
            token = uploads.preview_rois(file.getvalue(), file.name).token
            uploads.keep_rois(token)
    except InputError as error:
        st.session_state[keys.SECOND_PROBLEM] = str(error)
    else:
        st.session_state[keys.SECOND_FILE] = token
