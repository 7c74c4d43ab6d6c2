"""A file uploader that hands its files over once, and keeps none of them.

Streamlit's own holds each file until the tab is closed, even after a deletion, and copies it on every rerun.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.typing import UploadedFile

from . import keys


def uploader(label: str, key: str, most_bytes: int, **options: Any) -> None:
    state, counter = st.session_state, keys.RECEIPTS_PREFIX + key
    widget = f"{counter} {state.get(counter, 0)}"  # a new key empties it

    def hand_over() -> None:
        value = state.pop(widget, None)  # a page that stops early keeps the values of its old widgets
        chosen = value if isinstance(value, list) else [value]
        if not (files := [each for each in chosen if isinstance(each, UploadedFile)]):
            return  # a rerun that was already on its way names the files that have been handed over
        state[keys.RECEIVED_PREFIX + key], state[counter] = files, state.get(counter, 0) + 1
        context: Any = get_script_run_ctx()
        for file in files:  # as st.chat_input does; there is no public way
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)

    st.file_uploader(label, key=widget, on_change=hand_over, max_upload_size=most_bytes // 10**6, **options)


@contextmanager
def received(key: str) -> Iterator[list[UploadedFile]]:
    """The files that have just arrived. If a rerun cuts the block short, the next run gets them again."""
    try:
        yield st.session_state.get(keys.RECEIVED_PREFIX + key, [])
    except Exception:  # a rerun is no Exception, and a file that fails once would fail each time
        st.session_state.pop(keys.RECEIVED_PREFIX + key, None)
        raise
    st.session_state.pop(keys.RECEIVED_PREFIX + key, None)
