"""Downloads the CBIS-DDSM masses and stores them as the ROI set `cbis-masses`."""

import re
import zipfile
import zlib
from pathlib import Path

from mammobench.core.errors import InputError
from mammobench.core.storage import staging
from mammobench.core.words import Progress

from .rois import sets
from .rois.folder import Listing
from .rois.patients import COLUMN
from .rois.sets import CBIS_NAME
from .rois.stack import stack_rois
from .rois.stored import RoiSet

CBIS_URL = "https://github.com/RichardObi/mammo_dp/archive/20caed79441855870bae6f7efca1cac0ca8bac7e.zip"
_MASS = re.compile(
    r"(?:^|/)dataset16062024/cbis-ddsm/(?:[^/]+/)*is_benign_(?P<benign>true|false)/"
    r"(?!\._)[^/]*(?P<patient>P_\d{5})_[^/]*_mass(?P<mass>\d{1,9})_[^/]*\.png$"
)
_MAX_UNPACKED = 200_000_000  # bytes; several times what the masses take
_NOT_THE_MASSES = "The archive at {} does not hold the expected CBIS-DDSM masses, so nothing was stored. {}"
_OTHER_ROUTE = "If you have the images, run: mammobench import rois FOLDER --name cbis-masses"


def download_cbis_masses(progress: Progress | None = None, url: str = CBIS_URL) -> RoiSet:
    """`progress` counts bytes, with a total of 0 where the server gives none."""
    if CBIS_NAME in sets.imported_names():
        stored = sets.imported_set(CBIS_NAME)
        if stored.content_digest != sets.CBIS_DIGEST:
            raise InputError(
                f"The name '{CBIS_NAME}' is taken by a set with other content. "
                f"Rename or delete {stored.folder}, then download again."
            )
        return stored
    with staging() as work, staging() as out:
        fetch(url, work / "archive.zip", progress, _OTHER_ROUTE)
        try:
            listing = _unpack(work / "archive.zip", work)
            rois = stack_rois(work, listing, CBIS_NAME, out, None)
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise InputError(
                f"The download from {url} is cut short, or not a ZIP archive (a network's sign-in page, "
                "perhaps). Check the connection and try again."
            ) from error
        except InputError as error:
            raise InputError(_NOT_THE_MASSES.format(url, _OTHER_ROUTE)) from error
        # GitHub's archives of one commit differ in their bytes, so the check is on what they hold.
        if rois.content_digest != sets.CBIS_DIGEST:
            raise InputError(_NOT_THE_MASSES.format(url, _OTHER_ROUTE))
        return sets.keep(rois)


def fetch(url: str, target: Path, progress: Progress | None, other_route: str) -> None:
    """`other_route` tells the user what to do if the server refuses."""
    import requests
    from requests import exceptions

    try:
        with requests.get(url, stream=True, timeout=30) as response, target.open("wb") as file:
            response.raise_for_status()
            total = int(response.headers.get("Content-Length", 0))
            for chunk in response.iter_content(2**16):
                file.write(chunk)
                if progress:
                    progress(response.raw.tell() if total else file.tell(), total)  # the total is as sent
    except exceptions.HTTPError as error:
        raise InputError(f"The server refused the download ({error}). Try later. {other_route}") from error
    except exceptions.ChunkedEncodingError as error:
        raise InputError(f"The download from {url} was cut short. Try again.") from error
    except exceptions.RequestException as error:
        raise InputError(
            f"{url} cannot be reached; this computer may be offline. Connect and try again, "
            "or use the dataset 'phantoms', which needs no download."
        ) from error


def _unpack(archive: Path, folder: Path) -> Listing:
    """Writes the masses under names made here, so that no entry chooses where it lands."""
    with zipfile.ZipFile(archive) as zipped:
        masses = {
            (
                "benign" if found["benign"] == "true" else "malignant",
                found["patient"],
                int(found["mass"]),
            ): entry
            for entry in zipped.infolist()
            if (found := _MASS.search(entry.filename))
        }
        if sum(entry.file_size for entry in masses.values()) > _MAX_UNPACKED:
            raise InputError("The images are too large.")
        order = sorted(masses)
        files = [f"{label}/{patient}_mass{number}.png" for label, patient, number in order]
        for file, mass in zip(files, order, strict=True):
            (folder / file).parent.mkdir(exist_ok=True)
            (folder / file).write_bytes(zipped.read(masses[mass]))
    return Listing(files, [label for label, _, _ in order], {COLUMN: [patient for _, patient, _ in order]})
