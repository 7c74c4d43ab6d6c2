"""Fetches and unpacks the archive of mini-MIAS."""

import hashlib
import re
import tarfile
import zlib
from gzip import BadGzipFile
from pathlib import Path, PurePosixPath

from mammobench.core.data.downloads import fetch
from mammobench.core.errors import InputError
from mammobench.core.storage import Area, publish, staging
from mammobench.core.words import Progress

MIAS_URL = "http://peipa.essex.ac.uk/pix/mias/all-mias.tar.gz"
TERMS = (
    "mini-MIAS belongs to the Mammographic Image Analysis Society and is for research use only. It may not "
    "be rented, leased or sold, and a publication that uses it must cite it (Suckling et al., 1994). "
    "Installing it accepts the agreement in its Licence.txt."
)
_OTHER_ROUTE = "If you have the films, run: mammobench import mias PATH"
_KEPT = re.compile(r"mdb\d{3}\.pgm|info\.txt|licence\.txt|readme", re.IGNORECASE)
_MAX_UNPACKED = 1_000_000_000  # bytes; three times what the films take


def download_mias(progress: Progress | None = None, url: str | None = None) -> Path:
    """The folder of unpacked films. They are fetched only if it is not there yet."""
    target = Area.DOWNLOADS.folder / "mias"
    if not target.exists():
        with staging() as work:
            fetch(url or MIAS_URL, work / "archive", progress, _OTHER_ROUTE)
            _unpack(work / "archive", target, f"The download from {url or MIAS_URL}")
    return target


def unpack_mias(archive: Path) -> Path:
    """The folder with the films of an archive that the user has. It is kept, since exports read from it."""
    with archive.open("rb") as file:
        target = Area.DOWNLOADS.folder / f"mias-{hashlib.file_digest(file, 'sha256').hexdigest()[:12]}"
    if not target.exists():
        _unpack(archive, target, str(archive))
    return target


def _unpack(archive: Path, target: Path, described: str) -> None:
    """Keeps the known files by their bare names, so that no entry chooses where it lands."""
    refusal = f"{described} is cut short, or is not the .tar.gz archive of mini-MIAS. {_OTHER_ROUTE}"
    with staging() as out:
        try:
            with tarfile.open(archive) as tar:
                size = 0
                for entry in tar:
                    if (size := size + entry.size) > _MAX_UNPACKED:
                        raise InputError(refusal)
                    name = PurePosixPath(entry.name).name
                    if entry.isfile() and _KEPT.fullmatch(name) and (content := tar.extractfile(entry)):
                        (out / name).write_bytes(content.read())
                tar.fileobj.read(2**20)  # gzip checks its checksum only at the very end
        except (tarfile.TarError, zlib.error, EOFError, BadGzipFile) as error:
            raise InputError(refusal) from error
        if not {".pgm", "info.txt"} <= {
            part.lower() for file in out.iterdir() for part in (file.name, file.suffix)
        }:
            raise InputError(refusal)
        publish(out, target)
