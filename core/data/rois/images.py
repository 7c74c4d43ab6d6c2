"""One image file as a 128 x 128 grey ROI on a 16-bit scale."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from mammobench.core.data.dataset import ROI_SIDE
from mammobench.core.data.limits import MAX_PIXELS
from mammobench.core.errors import InputError

WHITE = 65535
_PILLOW_FORMATS = ("PNG", "JPEG", "TIFF", "PPM")  # PGM is among Pillow's PPM formats
_TIFF_PHOTOMETRIC, _WHITE_IS_ZERO = 262, 0
# Includes formats that are not read, so that such a file is refused and not taken for a document.
_SUFFIX = re.compile(r"\.(png|jpe?g|tiff?|p[gpn]m|dcm|dicom|bmp|gif|webp|jp2|ljpeg)", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Roi:
    pixels: np.ndarray  # uint16, 0 for black and WHITE for white
    peak: int | None  # a 16-bit file's brightest value before resizing; None at any other depth


def read_grey(path: Path) -> tuple[np.ndarray, int]:
    """An image's grey values at its own size, and the value that means white."""
    try:
        return _read_dicom(path) if _is_dicom(path) else _read_picture(path)
    except InputError:
        raise
    except UnidentifiedImageError:
        raise InputError("it is damaged, or not a PNG, JPEG, TIFF, PGM or DICOM image") from None
    except Exception as error:  # Decoders report a damaged file with many kinds of exception.
        raise InputError(" ".join(str(error).split()) or type(error).__name__) from error


def read_roi(path: Path) -> Roi:
    """Grey values are scaled by the file's depth, never by its content, so brightness stays comparable."""
    grey, white = read_grey(path)
    # Scaling before resizing gives the same picture the same values in 8 and in 16 bits.
    scaled = Image.fromarray(np.multiply(grey, WHITE / white, dtype=np.float32))
    resized = np.asarray(scaled.resize((ROI_SIDE, ROI_SIDE), Image.Resampling.BICUBIC))
    pixels = resized.round().clip(0, WHITE).astype(np.uint16)
    return Roi(pixels, int(grey.max()) if white == WHITE else None)


def looks_like_image(path: Path) -> bool:
    try:
        return bool(_SUFFIX.fullmatch(path.suffix)) or _is_dicom(path)
    except OSError:
        return False


def _is_dicom(path: Path) -> bool:
    """By content, since DICOM files often have no suffix."""
    with path.open("rb") as file:
        return file.read(132)[128:] == b"DICM"


def _check_size(width: int, height: int, frames: int) -> None:
    if frames > 1:
        raise InputError(f"it holds {frames} frames; save each ROI as a file of its own")
    if width * height > MAX_PIXELS:
        raise InputError(f"it is {width} x {height}, over the limit of {MAX_PIXELS:,} pixels")


def _read_picture(path: Path) -> tuple[np.ndarray, int]:
    """The grey values, and the value that means white."""
    with Image.open(path, formats=_PILLOW_FORMATS) as image:
        _check_size(*image.size, getattr(image, "n_frames", 1))
        white_is_zero = getattr(image, "tag_v2", {}).get(_TIFF_PHOTOMETRIC) == _WHITE_IS_ZERO
        ImageOps.exif_transpose(image, in_place=True)
        if not image.mode.startswith(("I", "F")):
            return _flatten(image), 255
        grey, white = np.asarray(image), 1 if image.mode == "F" else WHITE
    if not (grey.min() >= 0 and grey.max() <= white):
        raise InputError(
            f"its values run from {grey.min():g} to {grey.max():g}, outside 0 to {white}; "
            "save it with 8 or 16 unsigned bits"
        )
    # Pillow inverts a white-is-zero TIFF only up to 8 bits.
    return white - grey if white_is_zero else grey, white


def _flatten(image: Image.Image) -> np.ndarray:
    """Luminance, with anything transparent shown against black."""
    if not image.has_transparency_data:
        return np.asarray(image.convert("L"))
    black = Image.new("RGBA", image.size, "black")
    return np.asarray(Image.alpha_composite(black, image.convert("RGBA")).convert("L"))


def _read_dicom(path: Path) -> tuple[np.ndarray, int]:
    """The stored values, with dense tissue bright. A display window would clip them, so none is applied."""
    from pydicom import dcmread
    from pydicom.pixels import apply_color_lut

    dicom = dcmread(path)
    if "PixelData" not in dicom:
        raise InputError("it is a DICOM file with no image in it")
    _check_size(dicom.Columns, dicom.Rows, int(dicom.get("NumberOfFrames") or 1))
    grey, white = _stored_values(dicom), 2**dicom.BitsStored - 1
    if dicom.PhotometricInterpretation == "PALETTE COLOR":
        grey = apply_color_lut(grey, dicom)
        white = 2 ** dicom.RedPaletteColorLookupTableDescriptor[2] - 1
    if grey.ndim == 3:
        return grey[..., :3] @ np.array([299, 587, 114]) / 1000, white  # Pillow's weights
    if dicom.PixelRepresentation == 1:  # signed
        grey = grey.astype(np.float32) + (white + 1) // 2
    return white - grey if dicom.PhotometricInterpretation == "MONOCHROME1" else grey, white


def _stored_values(dicom: Any) -> np.ndarray:
    """Archives often keep mammograms as lossless JPEG or JPEG-LS, for which pydicom needs plugins."""
    import imagecodecs
    from pydicom import uid
    from pydicom.encaps import get_frame

    syntax = dicom.file_meta.get("TransferSyntaxUID")
    lossless = syntax in (uid.JPEGLossless, uid.JPEGLosslessSV1, *uid.JPEGLSTransferSyntaxes)
    if not lossless or dicom.SamplesPerPixel > 1 or dicom.PixelRepresentation == 1:
        return dicom.pixel_array
    stream = get_frame(dicom.PixelData, 0, number_of_frames=1)
    if not stream.rstrip(b"\0\xff").endswith(b"\xff\xd9"):  # a cut stream decodes without an error
        raise InputError("it is truncated")
    decode = imagecodecs.jpegls_decode if syntax in uid.JPEGLSTransferSyntaxes else imagecodecs.jpeg8_decode
    # With `out`, a stream that is not of the checked size is refused.
    return decode(stream, out=np.empty((dicom.Rows, dicom.Columns), f"uint{dicom.BitsAllocated}"))
