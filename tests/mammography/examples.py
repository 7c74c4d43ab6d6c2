"""Small collections in the real formats, with lesions planted at known places."""

import imagecodecs
import numpy as np
from PIL import Image

from mammobench.core.mammography import digitisers

SHAPE, MICRONS = (240, 180), 400
LESION = (70, 130, 18)  # x, y and radius, off centre both ways
SCANNERS = {  # the case's prefix, the .ics file's words and the bits
    digitisers.DBA: ("A", "DBA 21", 16),
    digitisers.HOWTEK_960: ("A", "HOWTEK 43.5", 12),
    digitisers.LUMISYS: ("B", "LUMISYS LASER", 12),
    digitisers.HOWTEK_850: ("D", "HOWTEK 43.5", 12),
}


def ljpeg(pixels, predictor=7):
    """DDSM's differences, worked out directly, in a stream that a standard encoder writes."""
    wide = pixels.astype(np.int64)
    above = np.vstack([np.full(wide.shape[1], 32768), wide[:-1]])
    differences = np.hstack([wide[:, :1], wide[:, 1:] - ((wide[:, :-1] + above[:, 1:]) >> 1)])
    carrier = differences.cumsum(axis=1).astype(np.uint16)
    stream = bytearray(imagecodecs.jpeg8_encode(carrier, lossless=True, predictor=1, bitspersample=16))
    stream[stream.index(b"\xff\xda") + 7] = predictor
    return bytes(stream)


def brightness(lesion=None, seed=0):
    """A half-elliptical breast against the left edge, and a label in the air. From 0 to 1."""
    y, x = np.indices(SHAPE)
    film = 0.5 * (np.hypot(x / 150, (y - 120) / 110) < 1) + np.random.default_rng(seed).uniform(
        0, 0.02, SHAPE
    )
    film[5:25, 150:175] = 0.95
    if lesion:
        film += 0.3 * (np.hypot(x - lesion[0], y - lesion[1]) <= lesion[2])
    return film


def grey_values(film, digitiser):
    """What the digitiser would have stored for a brightness of 1 - density / 3."""
    densities = digitisers.optical_density(np.arange(65536), digitiser)
    return np.searchsorted(-densities, -3 * (1 - film)).astype(np.uint16)


def square_chain(x, y, half):
    codes = " ".join(code for code in "2460" for _ in range(2 * half))
    return f"{x - half} {y - half} {codes} #"


def overlay(*findings):
    """Each finding is a pathology and a lesion."""
    return f"TOTAL_ABNORMALITIES {len(findings)}\n" + "".join(
        f"ABNORMALITY {number}\nLESION_TYPE MASS SHAPE OVAL-LOBULATED MARGINS ILL_DEFINED\nASSESSMENT 4\n"
        f"SUBTLETY 3\nPATHOLOGY {pathology}\nTOTAL_OUTLINES 2\nBOUNDARY\n{square_chain(*lesion)}\n"
        f"\tCORE\n{square_chain(*lesion[:2], 4)}\n"
        for number, (pathology, lesion) in enumerate(findings, 1)
    )


def write_case(root, number, pathology=None, digitiser=digitisers.LUMISYS, lesion=LESION, views=("CC",)):
    """A DDSM case of left and right films, with any lesion on the left."""
    prefix, words, bits = SCANNERS[digitiser]
    folder = root / f"case{number:04}"
    folder.mkdir(parents=True)
    lines = [f"DATE_OF_STUDY 5 7 1989\nPATIENT_AGE 62\nDENSITY {number % 4 + 1}\nDIGITIZER {words}\nSEQUENCE"]
    for side in ("LEFT", "RIGHT"):
        for view in views:
            marked, name = pathology and side == "LEFT", f"{prefix}_{number:04}_1.{side}_{view}"
            film = brightness(lesion if marked else None, number)
            (folder / f"{name}.LJPEG").write_bytes(ljpeg(grey_values(film, digitiser)))
            if marked:
                (folder / f"{name}.OVERLAY").write_text(overlay((pathology, lesion)))
            lines.append(
                f"{side}_{view} LINES {SHAPE[0]} PIXELS_PER_LINE {SHAPE[1]} BITS_PER_PIXEL {bits} "
                f"RESOLUTION {MICRONS} {'OVERLAY' if marked else 'NON_OVERLAY'}"
            )
    (folder / f"{prefix}-{number:04}-1.ics").write_text("\n".join(lines))
    return folder


def write_ddsm(root):
    """Six films: a cancer, a benign mass and a normal case."""
    for number, pathology in enumerate(("MALIGNANT", "BENIGN", None), 1):
        write_case(root, number, pathology)
    return root


def write_mias(root):
    """Four of the six films that Info.txt lists. The lesion's y is counted from the bottom."""
    root.mkdir(parents=True)
    place = f"{LESION[0]} {SHAPE[0] - 1 - LESION[1]} {LESION[2]}"
    rows = [
        "REFNUM BG CLASS SEVERITY X Y RADIUS",
        f"mdb001 G SPIC M {place}\nmdb001 G CALC B 30 60 5\nmdb002 G NORM ",
        "mdb003 F CIRC B\nmdb004 D CALC M *NOTE 3* \nmdb005 F NORM\nmdb006 F NORM",
    ]
    (root / "Info.txt").write_text("\n".join(rows))
    for number in range(1, 5):
        film = brightness(LESION if number == 1 else None, number)
        Image.fromarray((255 * film).astype(np.uint8)).save(root / f"mdb{number:03}.pgm")
    return root


def lesion_in(roi):
    """The centre (x, y) and the width of what is brighter than tissue."""
    rows, columns = np.nonzero(roi > 0.66 * 65535)
    return columns.mean(), rows.mean(), np.ptp(columns) + 1
