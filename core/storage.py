"""Where mammobench keeps its files."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from platformdirs import user_data_path

from .errors import InputError

PACKAGE = Path(__file__).resolve().parent.parent
SHIPPED_COMPARISONS = PACKAGE / "cache" / "saved"


def cache_folder() -> Path:
    """`MAMMOBENCH_CACHE`, else `cache/` in a checkout, else the user's data folder."""
    if chosen := os.environ.get("MAMMOBENCH_CACHE"):
        return Path(chosen).expanduser().resolve()
    if (PACKAGE / "pyproject.toml").exists():
        return PACKAGE / "cache"
    return user_data_path("mammobench", appauthor=False)


def check_writable(path: Path) -> None:
    """So that a long run does not end at a folder that was never there."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file.")
    if not path.parent.is_dir():
        raise InputError(f"{path} cannot be written, as there is no folder {path.parent}. Create it first.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"{path} cannot be written, for lack of permission. Choose another place.")


def write_file(path: Path, content: bytes) -> None:
    """All or nothing, so that a full disk does not cost the file that was there."""
    is_stream = path.exists() and not path.is_file()  # such as /dev/stdout
    target = path if is_stream else path.resolve()
    partial = target if is_stream else target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        partial.write_bytes(content)
        if not is_stream:
            partial.replace(target)
    except OSError as error:
        if not is_stream:
            partial.unlink(missing_ok=True)
        raise InputError(f"{path} cannot be written ({error.strerror}). Choose another place.") from error


Stored = TypeVar("Stored")


class DamagedError(InputError):
    """Its message names paths on this computer."""


def read_manifest(
    path: Path, build: Callable[[dict[str, Any], Path], Stored], *, noun: str, newest: int, fix: str
) -> Stored:
    """What `build` makes of the manifest and its folder, if its format is no later than `newest`."""
    what = f"The {noun} '{path.parent.name}'"
    try:
        manifest = json.loads(path.read_bytes())
        if manifest["format"] <= newest:
            return build(manifest, path.parent)
    except (OSError, EOFError, ValueError, KeyError, TypeError) as error:
        raise DamagedError(f"{what} is damaged ({type(error).__name__}: {error}). {fix}") from error
    raise InputError(
        f"{what} is in format {manifest['format']}, and this release reads up to format {newest}. "
        "Upgrade mammobench."
    )
