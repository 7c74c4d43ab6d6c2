"""Unpacks a ZIP file or a browser's folder upload. Nothing in it can leave its folder."""

import io
import shutil
import stat
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import IO

from mammobench.core.errors import InputError
from mammobench.core.words import quoted

from . import limits

Files = Sequence[tuple[str, bytes]]  # each file's relative path and content
_FEWER = "Leave some out, or use mammobench import."


def open_zip(name: str, content: bytes, most_unpacked: int) -> zipfile.ZipFile:
    """The stated sizes can be trusted: zipfile stops reading there, and then fails the checksum."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    entries = archive.infolist()
    limits.check(name, len(entries), limits.ENTRIES, "files", _FEWER)
    limits.check(name, sum(each.file_size for each in entries), most_unpacked, "bytes unpacked", _FEWER)
    for entry in entries:
        where = f"{quoted(entry.filename)} in {name}"
        if stat.S_ISLNK(entry.external_attr >> 16):
            raise InputError(f"{where} is a link. Pack the file itself.")
        # zipfile bounds what one read unpacks to for deflate only.
        if entry.flag_bits & 1 or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"{where} has a password or an unusual compression. Pack it as an ordinary ZIP.")
    return archive


def unpack(name: str, upload: bytes | Files, folder: Path) -> None:
    size = len(upload) if isinstance(upload, bytes) else sum(len(content) for _, content in upload)
    limits.check(name, size, limits.UPLOAD_BYTES, "bytes", _FEWER)
    if not isinstance(upload, bytes):
        limits.check(name, len(upload), limits.ENTRIES, "files", _FEWER)
        for path, content in upload:
            _write(name, folder, path, io.BytesIO(content))
        return
    try:
        with open_zip(name, upload, limits.UNPACKED_UPLOAD_BYTES) as archive:
            for entry in archive.infolist():
                with archive.open(entry) as file:
                    _write(name, folder, entry.filename, file)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError) as error:
        raise InputError(f"{name} is damaged, or is no ZIP file ({error}). Pack it again.") from error


def _write(name: str, folder: Path, written: str, content: IO[bytes]) -> None:
    path = PureWindowsPath(written)  # which splits at both kinds of slash, and knows drives
    where = f"{quoted(written)} in {name}"
    if path.anchor or any(":" in part or not part.strip(". ") for part in path.parts):
        raise InputError(f"{where} is not a path inside the folder. Rename it, and upload again.")
    if len(path.parts) > limits.FOLDER_DEPTH:
        raise InputError(f"{where} is more than {limits.FOLDER_DEPTH} folders deep. Move it up.")
    if written.endswith(("/", "\\")) or "__MACOSX" in path.parts:
        return
    target = folder.joinpath(*path.parts)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("xb") as file:
            shutil.copyfileobj(content, file)
    except FileExistsError:
        raise InputError(f"{where} is there twice. Keep one.") from None
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise InputError(f"{where} cannot be unpacked ({cause}). Rename it or leave it out.") from error
