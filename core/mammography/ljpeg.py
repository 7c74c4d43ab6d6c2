"""DDSM's lossless JPEG, which standard decoders turn into wrong pixels without an error.

Its encoder used predictor 7, the mean of the pixels to the left and above, on the first row too,
as if a row of 32768 lay above the film. The standard uses the left pixel there.
"""

import struct
from pathlib import Path

import numpy as np
from imagecodecs import jpeg8_decode

from mammobench.core.data.limits import MAX_PIXELS
from mammobench.core.errors import InputError

_FRAME, _SCAN = 0xFFC3, 0xFFDA
_ABOVE_THE_FILM = 32768


def read_ljpeg(path: Path, shape: tuple[int, int] | None = None) -> np.ndarray:
    """The pixels as uint16. `shape` is the `.ics` file's, since some headers swap width and height."""
    stream = bytearray(path.read_bytes())
    # Predictor 1 is the left pixel, which is easily undone to give the encoder's differences.
    stream[_predictor_place(stream)] = 1
    try:
        pixels = jpeg8_decode(stream)
    except RuntimeError as error:
        raise InputError(f"it is damaged ({error})") from error
    del stream
    if shape and shape[0] * shape[1] != pixels.size:
        raise InputError(
            f"it is {pixels.shape[1]} x {pixels.shape[0]}, but its .ics file says {shape[1]} x {shape[0]}"
        )
    for row in pixels:  # one row at a time needs no second film in memory
        row[1:] -= row[:-1]
    _apply_predictor_7(pixels)
    return pixels.reshape(shape or pixels.shape)


def _predictor_place(stream: bytearray) -> int:
    """Checks that this is a whole stream of DDSM's kind."""
    if not stream.startswith(b"\xff\xd8"):
        raise InputError("it is not a lossless JPEG file")
    if not stream[-1024:].rstrip(b"\0").endswith(b"\xff\xd9"):  # a cut stream decodes without an error
        raise InputError("it is truncated (its end marker is missing); download it again")
    place, starts = 2, {}
    try:
        while _SCAN not in starts:
            marker, length = struct.unpack_from(">HH", stream, place)
            starts[marker] = place + 4
            place += 2 + length
        bits, rows, columns, channels = struct.unpack_from(">BHHB", stream, starts[_FRAME])
        predictor = stream[starts[_SCAN] + 3]
    except (struct.error, KeyError, IndexError):
        raise InputError("it is not a lossless JPEG file, or its header is damaged") from None
    if (predictor, bits, channels) != (7, 16, 1):
        raise InputError(
            f"it has predictor {predictor}, {bits} bits and {channels} channel(s); "
            "only DDSM's predictor 7, with 16 bits and 1 channel, is read"
        )
    if min(rows, columns) < 2 or rows * columns > MAX_PIXELS:
        raise InputError(f"its header gives an impossible size, {columns} x {rows}")
    return starts[_SCAN] + 3


def _apply_predictor_7(pixels: np.ndarray) -> None:
    """Turns differences into pixels, in place. The first column is right already under either predictor.

    A pixel needs only its left and upper neighbours, so a whole anti-diagonal is done at once.
    """
    rows, columns = pixels.shape
    flat, step = pixels.reshape(-1), columns - 1
    # latest[r + 1] is the last finished pixel of row r; latest[0] is the row above the film.
    latest = np.concatenate([[_ABOVE_THE_FILM], pixels[:, 0]]).astype(np.uint32)
    for diagonal in range(1, rows + step):
        top, end = max(0, diagonal - step), min(rows, diagonal)
        cells = flat[diagonal + top * step : diagonal + (end - 1) * step + 1 : step]
        values = latest[top:end] + latest[top + 1 : end + 1]
        values >>= 1
        values += cells
        values &= 0xFFFF
        cells[:] = latest[top + 1 : end + 1] = values
