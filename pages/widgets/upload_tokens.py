"""Which uploads are this visitor's: the session holds their tokens, and every page's URL repeats them."""

import streamlit as st

from mammobench.core.data import uploads

from . import keys


def my_tokens() -> list[str]:
    """In the order of their arrival. A change of page empties the URL, and a reload the session."""
    in_url = st.query_params.get_all(keys.UPLOADS)
    held = st.session_state.get(keys.UPLOADS)
    tokens = [token for token in dict.fromkeys([*(held or ()), *in_url]) if uploads.exists(token)]
    if len(tokens) < len(set(in_url if held is None else held)):
        # Else the list's first dataset would take its place unnoticed.
        st.toast("An upload in this link has been deleted.", icon=":material/delete:", duration="long")
    st.session_state[keys.UPLOADS] = tokens
    if tokens and tokens != in_url:
        st.query_params[keys.UPLOADS] = tokens
    elif in_url and not tokens:
        del st.query_params[keys.UPLOADS]
    return tokens


def add_token(token: str) -> None:
    st.session_state[keys.UPLOADS] = [*my_tokens(), token]


def drop_token(token: str) -> None:
    st.session_state[keys.UPLOADS] = [each for each in st.session_state[keys.UPLOADS] if each != token]
