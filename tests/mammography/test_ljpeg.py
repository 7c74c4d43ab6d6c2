import hashlib

import imagecodecs
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from mammobench.core.errors import InputError
from mammobench.core.mammography.ljpeg import read_ljpeg
from tests.mammography.examples import ljpeg

NOISE = np.random.default_rng(0).integers(0, 65536, (9, 14), dtype=np.uint16)


def read(tmp_path, stream, shape=None):
    (tmp_path / "film.LJPEG").write_bytes(stream)
    return read_ljpeg(tmp_path / "film.LJPEG", shape)


@pytest.mark.parametrize("pixels", [NOISE, NOISE.T.copy(), NOISE[:2, :2], NOISE[:, :2], NOISE[:2]])
def test_every_pixel_comes_back_even_where_differences_wrap(tmp_path, pixels):
    assert_array_equal(read(tmp_path, ljpeg(pixels)), pixels)


def test_a_standard_decoder_gets_the_same_stream_wrong():
    assert (imagecodecs.jpeg8_decode(ljpeg(NOISE)) != NOISE).mean() > 0.5


def test_a_header_with_swapped_sides_is_reshaped_not_transposed(tmp_path):
    assert_array_equal(read(tmp_path, ljpeg(NOISE), (14, 9)), NOISE.reshape(14, 9))


@pytest.mark.parametrize(
    ("stream", "shape", "cause"),
    [
        (ljpeg(NOISE)[:-20], None, "truncated"),
        (ljpeg(NOISE, predictor=4), None, "predictor 4"),
        (ljpeg(NOISE), (9, 15), "14 x 9, but its .ics file says 15 x 9"),
        (b"", None, "not a lossless JPEG"),
        (b"\xff\xd8\xff\xd9", None, "header is damaged"),
        (imagecodecs.jpeg8_encode(np.zeros((8, 8), np.uint8)), None, "not a lossless JPEG"),
    ],
    ids=range(6),
)
def test_other_streams_are_refused_with_the_cause(tmp_path, stream, shape, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, stream, shape)


def test_real_films_are_bit_exact_and_a_cut_one_is_refused(real_data):
    folder = real_data / "ddsm-format" / "ljpeg"
    digests = {
        "A_0002_1.RIGHT_CC.top175": "0693454cec535e75894d86cd9d118af5fdfd9171c656450f907d15349d1e51f4",
        "reencoded_P_00820_RIGHT_MLO": "f40fe18fb03c89b86f97693f5cde9c59f92e1cd38c3c742c99a4ffa94899fb5b",
    }
    for name, digest in digests.items():
        assert hashlib.sha256(read_ljpeg(folder / f"{name}.LJPEG").astype("<u2")).hexdigest() == digest
    with pytest.raises(InputError, match="truncated"):
        read_ljpeg(folder / "A_0002_1.RIGHT_CC.truncated.LJPEG")
