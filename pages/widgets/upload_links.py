"""Addresses that carry a secret: a shared link, and an address from the first release.

Each is used once, to let this browser in, and is then replaced by an address that holds no secret.
"""

from collections import Counter
from contextlib import suppress
from urllib.parse import urljoin

import streamlit as st

from mammobench.core.data import owners, registry, uploads
from mammobench.core.data.owners import Kind, Upload
from mammobench.core.errors import InputError

from . import address, keys
from .show import plain
from .upload_labels import FIRST_RELEASE, label_of, labels_of
from .upload_state import is_mine, release_deleted
from .visitor import visitor


def link_to(upload: Upload) -> str:
    return urljoin(st.context.url or "", f"./?{keys.SHARED}={upload.link}")


def follow_links() -> None:
    release_deleted()
    url = st.query_params
    before = url.to_dict()
    if secret := url.get(keys.SHARED):
        try:
            url[keys.DATASET] = next(iter(labels_of(owners.open_link(secret, visitor()))))
        except InputError as error:
            st.warning(plain(error), icon=":material/lock:")
            st.button("Go on without it", on_click=address.choose, args=(keys.SHARED, []))
            st.stop()
        del url[keys.SHARED]
    if visitor():
        _claim_first_release()
    if url.to_dict() != before:
        st.rerun()  # widgets read the URL as it was when the run began


def _claim_first_release() -> None:
    """It named uploads as `upload=TOKEN&dataset=Yours: NAME`, and a second file as `external=TOKEN`."""
    url = st.query_params
    places = {label_of(each): each.name for each in registry.listed()} if keys.SECOND_FILE in url else {}
    chosen = url.get(keys.DATASET, next(iter(places), ""))
    seen: Counter[str] = Counter()
    claimed = [_claim(token) for token in dict.fromkeys(url.get_all(keys.OLD_UPLOADS))]
    for upload in claimed:
        if upload is None:  # Equal names were numbered in order, so those after a gap cannot be told apart.
            break
        for label, task in labels_of(upload).items():
            seen[old := FIRST_RELEASE + label_of(registry.Listed("", upload.name, task))] += 1
            if chosen == (old if seen[old] == 1 else f"{old} ({seen[old]})"):
                url[keys.DATASET], places[chosen] = label, uploads.salt_of(upload.token)
    if claimed:
        del url[keys.OLD_UPLOADS]
    if uploads.is_token(token := url.get(keys.SECOND_FILE, "")):
        second = _claim(token, Kind.SECOND, places.get(chosen, ""))
        url[keys.SECOND_FILE] = second.label if second else "(from an old address)"


def _claim(token: str, kind: Kind | None = None, attached_to: str = "") -> Upload | None:
    """None if it is deleted, or another browser came first."""
    with suppress(InputError):
        own_kind, name = owners.described(token)
        if is_mine(upload := owners.claim(token, visitor(), kind or own_kind, name, attached_to)):
            return upload
    return None
