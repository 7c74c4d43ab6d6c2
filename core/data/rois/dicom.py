"""DICOM files: telling one by its content, reading its tags, and unpacking its stored values."""

import re
from pathlib import Path
from typing import IO, Any

import numpy as np

from mammobench.core.errors import InputError

START = 132  # the bytes that tell
# The preamble and its mark; or, as older systems write it, a first tag of group 2 or 8 straight away.
_START = re.compile(rb".{128}DICM|[\2\10]\0.\0([A-Z]{2}|.\0\0\0)", re.DOTALL)


def starts_like_one(start: bytes) -> bool:
    return bool(_START.match(start))


def is_one(path: Path) -> bool:
    """By content, since DICOM files often have no suffix."""
    try:
        with path.open("rb") as file:
            return starts_like_one(file.read(START))
    except OSError:
        return False


def header(path: Path, *names: str) -> dict[str, Any]:
    """These tags. There are none for another kind of file, or for a damaged one, which is named later."""
    if not is_one(path):
        return {}
    from pydicom import dcmread

    try:
        tags = dcmread(path, force=True, stop_before_pixels=True, specific_tags=list(names))
        return {name: tags.get(name) for name in names}
    except Exception:
        return {}


def read(file: IO[bytes]) -> Any:
    from pydicom import dcmread, uid

    tags = dcmread(file, force=True)
    if "PixelData" not in tags:
        raise InputError("it is a DICOM file with no image in it")
    if "TransferSyntaxUID" not in tags.file_meta:  # without it, pixels are plain and in the tags' byte order
        is_little_endian = tags.original_encoding[1]
        syntax = uid.ExplicitVRLittleEndian if is_little_endian else uid.ExplicitVRBigEndian
        tags.file_meta.TransferSyntaxUID = syntax
    return tags


def stored_values(tags: Any) -> np.ndarray:
    """Archives keep mammograms in kinds of JPEG for which pydicom needs plugins, and imagecodecs does not."""
    import imagecodecs
    from pydicom import uid
    from pydicom.encaps import get_frame

    decoders: dict[str, Any] = {
        **dict.fromkeys(
            (uid.JPEGExtended12Bit, uid.JPEGLossless, uid.JPEGLosslessSV1), imagecodecs.jpeg8_decode
        ),
        **dict.fromkeys(uid.JPEGLSTransferSyntaxes, imagecodecs.jpegls_decode),
        **dict.fromkeys((uid.HTJ2K, uid.HTJ2KLossless, uid.HTJ2KLosslessRPCL), imagecodecs.jpeg2k_decode),
    }
    syntax = tags.file_meta.TransferSyntaxUID
    if syntax not in decoders or tags.SamplesPerPixel > 1 or tags.PixelRepresentation == 1:
        try:
            return tags.pixel_array
        except RuntimeError as error:  # no plugin that is installed could unpack it
            raise InputError(
                f"its pixels, packed as {syntax.name}, cannot be unpacked; if it opens elsewhere, "
                "save it uncompressed, as with gdcmconv --raw"
            ) from error
    stream = get_frame(tags.PixelData, 0, number_of_frames=1)
    if not stream.rstrip(b"\0\xff").endswith(b"\xff\xd9"):  # a cut stream decodes without an error
        raise InputError("it is truncated")
    # With `out`, a stream that is not of the checked size is refused.
    return decoders[syntax](stream, out=np.empty((tags.Rows, tags.Columns), f"uint{tags.BitsAllocated}"))
