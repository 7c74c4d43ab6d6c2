"""`mammobench uploads`: what visitors have on this server, for whoever runs it."""

from argparse import Namespace
from datetime import datetime

import pandas as pd
from tqdm import tqdm

from mammobench.core.data import owners
from mammobench.core.errors import InputError
from mammobench.core.words import quoted
from mammobench.core.workspace import Workspace


def show(args: Namespace) -> None:
    rows = [
        {
            "id": upload.mark,
            "browser": upload.owner[:8] or "none",
            "uploaded": f"{datetime.fromtimestamp(upload.created):%Y-%m-%d %H:%M}",
            "size": tqdm.format_sizeof(upload.size, "B"),
            "kind": upload.kind + " (draft)" * upload.is_draft + " (shared)" * bool(upload.link),
            "name": quoted(upload.name),
        }
        for upload in owners.every_upload()
    ]
    print(pd.DataFrame(rows).to_string(index=False) if rows else "There is no upload on this server.")


def delete(args: Namespace) -> None:
    every = owners.every_upload()
    chosen = [_find(given.removeprefix("#"), every) for given in args.ids]
    with Workspace() as workspace:
        for upload in chosen:
            workspace.erase(upload.token)
            print(f"Deleted {quoted(upload.name)}, with its second files and all its results.")


def _find(given: str, every: list[owners.Upload]) -> owners.Upload:
    found = [upload for upload in every if given in (upload.mark, upload.token)]
    if len(found) > 1:
        folders = " or ".join(f"{upload.token} for {quoted(upload.name)}" for upload in found)
        raise InputError(f"Several uploads have the id {given}. Give the name of its folder: {folders}.")
    if not found:
        raise InputError(f"No upload has the id {quoted(given)}. See: mammobench uploads list")
    return found[0]
