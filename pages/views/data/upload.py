"""Adding your own data: choosing the files, reading them once, and keeping them."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePosixPath

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from mammobench.core.analysis.compare.headline import Headline
from mammobench.core.data import limits, uploads
from mammobench.core.data.tables.reader import read_table
from mammobench.core.errors import InputError
from mammobench.pages.widgets import keys, show
from mammobench.pages.widgets.source import compare_on, download_button, label_of_upload
from mammobench.pages.widgets.upload_tokens import add_token

from .upload_rois import preview_rois
from .upload_table import TableDraft, preview_table

TABLE, ZIP, FOLDER = "A table", "A ZIP of ROIs", "A folder of ROIs"
_MB, _GB = 10**6, 10**9
_TABLE_RULES = (
    "A row for each case, a column with the outcome, and any measurements: CSV, TSV, UCI `.data`, Excel, "
    f"Parquet or ARFF. Up to {limits.TABLE_BYTES // _MB} MB, {limits.ROWS:,} rows, {limits.COLUMNS:,} "
    f"columns and {limits.CELLS:,} cells."
)
_ROI_RULES = (
    "PNG, JPEG, TIFF, PGM or DICOM crops, in folders named `normal`, `benign` or `malignant`, or listed in a "
    f"`labels.csv` with the columns `file`, `label` and `patient`. Up to {limits.UPLOAD_BYTES // _GB} GB "
    f"({limits.UNPACKED_UPLOAD_BYTES // _GB} GB unpacked), {limits.ENTRIES:,} files and "
    f"{limits.MAX_PIXELS // 10**6} million pixels an image."
)
PRIVACY = (
    "An upload is stored on this server until you delete it, and is listed only for those who have this "
    "page's address. Bookmark the address to come back; whoever you give it to can see and delete the upload."
)


@dataclass(frozen=True)
class Draft:
    """Files as they were read, so that changing a choice does not read them again."""

    file_ids: list[str]
    content: TableDraft | uploads.Preview | str  # or what is wrong with them


def add_your_own() -> None:
    top = st.container()
    kind = st.segmented_control(
        "What do you have?",
        [TABLE, ZIP, FOLDER],
        default=TABLE,
        required=True,
        key=keys.UPLOAD_KIND,
        help="An **ROI**, or region of interest, is a crop of a mammogram around one finding.",
        **keys.KEPT,
    )
    content = _read_once(kind, _choose_files(kind))
    if isinstance(content, TableDraft):
        said = preview_table(content, _keep_button)
    elif isinstance(content, uploads.Preview):
        said = preview_rois(content, _keep_button)
    elif content:
        said = Headline("This cannot be read as it is.", "Fix what is named below, and upload it again.")
        st.warning("\n- ".join(map(show.plain, content.split("\n- "))), icon=":material/info:")
    else:
        said = Headline(
            "Add a table or a set of ROIs, and compare methods on it.",
            "You see how it was read, and can change that, before it is kept.",
        )
        st.caption(PRIVACY)
        _other_ways()
    with top:
        show.answer(said.answer, said.lead)


def _choose_files(kind: str) -> list[UploadedFile]:
    rules = st.container()
    chosen = st.file_uploader(
        kind,
        "zip" if kind == ZIP else None,
        accept_multiple_files="directory" if kind == FOLDER else False,
        key=keys.DRAFT_PREFIX + kind,
        max_upload_size=(limits.TABLE_BYTES if kind == TABLE else limits.UPLOAD_BYTES) // _MB,
        label_visibility="collapsed",
    )
    if not chosen:
        rules.markdown(_TABLE_RULES if kind == TABLE else _ROI_RULES)
        return []
    return chosen if isinstance(chosen, list) else [chosen]


def _read_once(kind: str, files: list[UploadedFile]) -> TableDraft | uploads.Preview | str:
    draft, file_ids = st.session_state.get(keys.DRAFT), [file.file_id for file in files]
    place = st.empty()
    if draft is None or draft.file_ids != file_ids:
        if draft and isinstance(draft.content, uploads.Preview):
            uploads.delete(draft.content.token)
        try:
            with place:
                draft = Draft(file_ids, _read(kind, files) if files else "")
        except InputError as error:
            draft = Draft(file_ids, str(error))
        st.session_state[keys.DRAFT] = draft
        place.empty()
    return draft.content


def _read(kind: str, files: list[UploadedFile]) -> TableDraft | uploads.Preview:
    first, bar = files[0], st.progress(0.0, "Reading…")
    if kind == TABLE:
        return TableDraft(first.file_id, read_table(first.getvalue(), first.name))

    def progress(done: int, total: int) -> None:
        if done % 50 == 0:
            bar.progress(done / total, f"{done:,} of {total:,} images")

    if kind == ZIP:
        return uploads.preview_rois(first.getvalue(), first.name, progress)
    contents = [(file.name, file.getvalue()) for file in files]
    return uploads.preview_rois(contents, PurePosixPath(first.name).parts[0], progress)


def _keep_button(keep: Callable[[], str] | None) -> None:
    """`keep` stores the upload and returns its token. It is None while a choice is open."""
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        clicked = st.button(
            "Keep and compare", type="primary", icon=":material/leaderboard:", disabled=not keep
        )
        st.caption(PRIVACY)
    if clicked and keep:
        del st.session_state[keys.DRAFT]  # first, so that what is kept is never discarded as a draft
        with show.plain_errors():
            token = keep()
        add_token(token)
        compare_on(label_of_upload(token))


def _other_ways() -> None:
    st.markdown("#### Other ways to get data", anchors=False)
    st.markdown(
        "To list a dataset for every visitor, or for more ROIs than an upload takes, run "
        "`mammobench import table FILE` or `mammobench import rois FOLDER` on the server."
    )
    download_button()
