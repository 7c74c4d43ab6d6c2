"""All that this browser has on the server, with what can be done to each."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

import streamlit as st
from tqdm import tqdm

from mammobench.core.data import limits, owners, registry, uploads
from mammobench.core.data.owners import Kind, Upload
from mammobench.core.errors import InputError
from mammobench.core.words import plural
from mammobench.pages.widgets import keys, show
from mammobench.pages.widgets.source import compare_on
from mammobench.pages.widgets.upload_labels import labels_of
from mammobench.pages.widgets.upload_links import link_to
from mammobench.pages.widgets.upload_state import delete, is_mine, my_uploads

from .upload import PRIVACY, change_columns, change_kept_table

YOURS = "Your uploads"


def show_uploads() -> None:
    listed = my_uploads()
    if change_kept_table(listed):
        return
    own, (most, most_bytes) = [each for each in listed if is_mine(each)], limits.VISITOR_UPLOADS
    if own:
        show.answer(
            f"This browser has {plural(len(own), 'upload')} on the server.",
            f"It uses {_size(sum(each.size for each in own))}, and may keep {most} uploads, of "
            f"{most_bytes / 1e9:g} GB in all.",
        )
    else:
        show.answer("This browser has no upload on the server.", "Choose “Add your own” to upload data.")
    st.caption(PRIVACY)
    names = {each.name: each.label for each in registry.listed()}
    names |= {uploads.salt_of(each.token): each.label for each in listed}
    for upload in listed:
        with st.container(border=True, gap="xsmall"):
            st.markdown(f"**{show.plain(upload.label)}**{_badge(upload)}")
            st.caption(show.plain(_facts(upload, names.get(upload.attached_to, upload.attached_to))))
            with st.container(horizontal=True):
                _actions(upload)


def _badge(upload: Upload) -> str:
    if upload.is_draft:
        return " :orange-badge[Previewed, not kept]"
    if not is_mine(upload):
        return " :blue-badge[Shared with you, read-only]"
    return " :orange-badge[Shared by a link]" if upload.link else ""


def _facts(upload: Upload, attached_to: str) -> str:
    what = upload.kind[0].upper() + upload.kind[1:] + f" for {attached_to}" * bool(attached_to)
    day = datetime.fromtimestamp(upload.created)
    return f"{what} · {_size(upload.size)} · uploaded on {day.day} {day:%B %Y}"


def _size(size: int) -> str:
    return tqdm.format_sizeof(size, "B")


def _actions(upload: Upload) -> None:
    label = next(iter(labels_of(upload)), None)
    if label and st.button("Compare", f"open {upload.label}", icon=":material/leaderboard:"):
        compare_on(label)
    if is_mine(upload):
        owners_actions(upload, "Delete")
    elif label:
        st.button("Remove from my list", f"leave {upload.label}", on_click=delete, args=(upload,))


def owners_actions(upload: Upload, delete_label: str) -> None:
    def change() -> None:
        change_columns(upload)
        st.session_state[keys.DATA_MODE] = YOURS

    if upload.kind == Kind.TABLE:
        st.button("Change columns", f"change {upload.label}", on_click=change, icon=":material/edit:")
    if labels_of(upload):
        _share_button(upload)
    _delete_button(upload, delete_label)


def _share_button(upload: Upload) -> None:
    def press(change: Callable[[Upload], None]) -> None:
        with suppress(InputError):  # another tab has deleted it, which the page now shows
            change(upload)

    with st.popover("Share", icon=":material/link:", key=f"sharing {upload.label}"):
        st.markdown(
            "Whoever opens the link can see this upload, with the second files that it has when the link is "
            "made, and can compare methods on it and download the results. They cannot change or delete it."
        )
        if upload.link:
            st.code(link_to(upload), None, wrap_lines=True)
            st.button("Stop sharing", f"stop {upload.label}", on_click=press, args=(owners.stop_sharing,))
        else:
            st.button("Make a link", f"share {upload.label}", on_click=press, args=(owners.share,))


def _delete_button(upload: Upload, label: str) -> None:
    def for_good() -> None:
        delete(upload)
        st.toast("The upload and its results are deleted.", icon=":material/delete:")

    with st.popover(label, icon=":material/delete:", key=f"deleting {upload.label}"):
        seconds = ", any second file of its own," * (upload.kind in (Kind.TABLE, Kind.ROIS))
        st.markdown(f"This removes the upload{seconds} and all its results from the server.")
        st.button("Delete for good", f"delete {upload.label}", type="primary", on_click=for_good)
