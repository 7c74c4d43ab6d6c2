"""Finds a collection's files, and words what is wrong with one."""

import os
from pathlib import Path

from mammobench.core.errors import InputError


def files_under(root: Path, problems: list[str]) -> list[Path]:
    """In a fixed order, through links, and without hidden files such as macOS's `._` twins.

    A folder that cannot be listed is named in `problems`.
    """

    def unlisted(error: OSError) -> None:
        problems.append(f"The folder {problem(error.filename, error)}")

    if not root.is_dir():
        raise InputError(f"{root} is not a folder. Give the folder that holds the collection.")
    files, entered = [], set()
    for place, folders, names in os.walk(root.absolute(), onerror=unlisted, followlinks=True):
        if (real := Path(place).resolve()) in entered:
            folders.clear()
            continue
        entered.add(real)
        folders[:] = sorted(name for name in folders if name[0] != ".")
        files += [Path(place, name) for name in sorted(names) if name[0] != "."]
    return files


def problem(file: Path | str, error: Exception) -> str:
    reason = (isinstance(error, OSError) and error.strerror) or " ".join(str(error).split())
    return f"{Path(file).name} cannot be used: {reason.rstrip('.') or type(error).__name__}."
