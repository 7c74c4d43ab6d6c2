import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image
from pydicom import Dataset, uid
from pydicom.encaps import encapsulate

from mammobench.core.data.rois import images
from mammobench.core.data.rois.images import read_roi
from mammobench.core.errors import InputError

PICTURE = np.random.default_rng(0).integers(0, 256, (128, 128), dtype=np.uint8)
WIDE = PICTURE.astype(np.uint16) * 257


def read(tmp_path, image, name, **options):
    image.save(tmp_path / name, **options)
    return read_roi(tmp_path / name).pixels


def read_dicom(tmp_path, pixels, bits, photometric="MONOCHROME2", syntax=None, stream=None):
    dicom = Dataset()
    dicom.SOPClassUID = uid.SecondaryCaptureImageStorage
    dicom.set_pixel_data(pixels, photometric, bits)
    if syntax:
        dicom.file_meta.TransferSyntaxUID, dicom.PixelData = syntax, encapsulate([stream])
    dicom.save_as(tmp_path / "no-suffix", enforce_file_format=True)
    return read_roi(tmp_path / "no-suffix").pixels


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.pgm"])
@pytest.mark.parametrize("pixels", [PICTURE, WIDE], ids=["8", "16"])
def test_lossless_formats_give_the_exact_values(tmp_path, name, pixels):
    np.testing.assert_array_equal(read(tmp_path, Image.fromarray(pixels), name), WIDE)


def test_the_low_bits_survive(tmp_path):
    ramp = (np.arange(128 * 128).reshape(128, 128) * 4 + 3).astype(np.uint16)
    np.testing.assert_array_equal(read(tmp_path, Image.fromarray(ramp), "a.png"), ramp)
    big_endian = Image.frombytes("I;16B", (128, 128), ramp.astype(">u2").tobytes())
    np.testing.assert_array_equal(read(tmp_path, big_endian, "a.tif"), ramp)


@pytest.mark.parametrize("size", [(1, 1), (37, 90), (500, 301)])
def test_any_size_gives_the_same_values_in_8_and_16_bits(tmp_path, size):
    picture = np.random.default_rng(1).integers(0, 256, size, dtype=np.uint8)
    narrow = read(tmp_path, Image.fromarray(picture), "8.png")
    np.testing.assert_array_equal(narrow, read(tmp_path, Image.fromarray(picture * np.uint16(257)), "16.png"))
    assert narrow.shape == (128, 128)
    assert narrow.mean() == pytest.approx(picture.mean() * 257, rel=0.01)


def test_shrinking_averages_fine_detail(tmp_path):
    stripes = np.tile(np.array([0, 255], np.uint8), (1000, 500))
    assert np.abs(read(tmp_path, Image.fromarray(stripes), "a.png")[:, 2:-2] / 65535 - 0.5).max() < 0.01


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "LA", "P"])
def test_grey_saved_as_colour_is_unchanged(tmp_path, mode):
    np.testing.assert_array_equal(read(tmp_path, Image.fromarray(PICTURE).convert(mode), "a.png"), WIDE)


@pytest.mark.parametrize(
    ("mode", "colour", "name", "grey"),
    [("RGB", "red", "a.png", 76), ("RGBA", (255, 255, 255, 0), "a.png", 0), ("L", 100, "a.jpg", 100)],
)
def test_colour_is_luminance_and_transparency_is_black(tmp_path, mode, colour, name, grey):
    assert np.unique(read(tmp_path, Image.new(mode, (9, 9), colour), name)).tolist() == [grey * 257]


def test_a_pgm_is_scaled_by_its_stated_maximum(tmp_path):
    (tmp_path / "a.pgm").write_bytes(b"P5 1 1 4095\n" + (819).to_bytes(2))
    assert read_roi(tmp_path / "a.pgm").pixels[0, 0] == 65535 // 5


def test_a_16_bit_tiff_whose_white_is_zero_is_inverted(tmp_path):
    pixels = read(tmp_path, Image.fromarray(WIDE), "a.tif", tiffinfo={262: 0})
    np.testing.assert_array_equal(pixels, 65535 - WIDE)


@pytest.mark.parametrize(
    ("stored", "dtype", "bits", "photometric", "expected"),
    [
        (51, np.uint8, 8, "MONOCHROME2", 13107),
        (819, np.uint16, 12, "MONOCHROME2", 13107),
        (819, np.uint16, 12, "MONOCHROME1", 52428),
        (60001, np.uint16, 16, "MONOCHROME2", 60001),
        (819 - 2048, np.int16, 12, "MONOCHROME2", 13107),
        (32767, np.int16, 16, "MONOCHROME2", 65535),
        (-32768, np.int16, 16, "MONOCHROME1", 65535),
    ],
)
def test_dicom_depth_sign_and_polarity(tmp_path, stored, dtype, bits, photometric, expected):
    pixels = read_dicom(tmp_path, np.full((20, 30), stored, dtype), bits, photometric)
    assert np.unique(pixels).tolist() == [expected]


@pytest.mark.parametrize("syntax", [uid.JPEGLosslessSV1, uid.JPEGLSLossless])
@pytest.mark.parametrize(("pixels", "bits"), [(PICTURE, 8), (WIDE >> 4, 12), (WIDE, 16)])
def test_losslessly_compressed_dicom_equals_the_plain_file(tmp_path, syntax, pixels, bits):
    if syntax == uid.JPEGLSLossless:
        stream = imagecodecs.jpegls_encode(pixels, out=2 * pixels.nbytes)  # noise grows
    else:
        stream = imagecodecs.jpeg8_encode(pixels, lossless=True, predictor=1, bitspersample=bits)
    compressed = read_dicom(tmp_path, pixels, bits, syntax=syntax, stream=stream)
    np.testing.assert_array_equal(compressed, read_dicom(tmp_path, pixels, bits))
    with pytest.raises(InputError, match="truncated"):
        read_dicom(tmp_path, pixels, bits, syntax=syntax, stream=stream[:900])
    for other in pixels[:64], pixels.reshape(64, 256):
        with pytest.raises(InputError, match="shape"):
            read_dicom(tmp_path, other, bits, syntax=syntax, stream=stream)


def test_colour_dicom(tmp_path):
    np.testing.assert_array_equal(read_dicom(tmp_path, np.dstack([PICTURE] * 3), 8, "RGB"), WIDE)


def test_what_cannot_be_read_says_why(tmp_path, monkeypatch):
    image = Image.fromarray(PICTURE)
    with pytest.raises(InputError, match="holds 2 frames"):
        read(tmp_path, image, "a.tif", save_all=True, append_images=[image])
    with pytest.raises(InputError, match="holds 3 frames"):
        read_dicom(tmp_path, np.zeros((3, 8, 8), np.uint8), 8)
    with pytest.raises(InputError, match="from 0 to 510, outside 0 to 255"):
        read(tmp_path, Image.fromarray(PICTURE * np.float32(2)), "float.tif")
    with pytest.raises(InputError, match=r"from 0 to 1\.02, outside 0 to 1"):
        read(tmp_path, Image.fromarray(PICTURE / np.float32(250)), "float.tif")
    with pytest.raises(InputError, match="not a PNG, JPEG"):
        read(tmp_path, image, "a.gif")
    image.save(tmp_path / "cut.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "cut.png").read_bytes()[:900])
    with pytest.raises(InputError, match="truncated"):
        read_roi(tmp_path / "cut.png")
    monkeypatch.setattr(images, "MAX_PIXELS", 100)
    with pytest.raises(InputError, match="128 x 128, over the limit"):
        read(tmp_path, image, "a.png")


def test_a_real_film(real_data):
    from pydicom import dcmread

    path = real_data / "cbis-original" / "Mass-Test_P_00820_RIGHT_CC.dcm"
    dicom = dcmread(path)
    expected = dicom.pixel_array.mean() / (2**dicom.BitsStored - 1)
    assert read_roi(path).pixels.mean() / 65535 == pytest.approx(expected, abs=0.002)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("pixels", [PICTURE[:50], WIDE[:50]], ids=["8", "16"])
def test_a_tiff_is_turned_upright(tmp_path, pixels, orientation):
    Image.fromarray(pixels).save(tmp_path / "a.tif", tiffinfo={274: orientation})
    exif = Image.Exif()
    exif[274] = orientation
    Image.fromarray(pixels).save(tmp_path / "a.png", exif=exif)
    grey = images.read_grey(tmp_path / "a.tif")[0]
    assert grey.shape == ((128, 50) if orientation > 4 else (50, 128))
    np.testing.assert_array_equal(grey, images.read_grey(tmp_path / "a.png")[0])


@pytest.mark.parametrize("channels", [2, 3, 4])
def test_16_bits_survive_beside_colour_and_alpha(tmp_path, channels):
    grey = WIDE // 3 + 1
    samples = np.dstack([grey] * (3 if channels > 2 else 1) + [np.full_like(grey, 65535)] * (channels != 3))
    (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(samples))
    how = {"photometric": "rgb" if channels > 2 else "minisblack", "extrasamples": [2] * (channels != 3)}
    tifffile.imwrite(tmp_path / "a.tif", samples, planarconfig="contig", **how)
    tifffile.imwrite(tmp_path / "b.tif", np.moveaxis(samples, 2, 0), planarconfig="separate", **how)
    for name in ("a.png", "a.tif", "b.tif"):
        np.testing.assert_array_equal(read_roi(tmp_path / name).pixels, grey)


@pytest.mark.parametrize("values", [PICTURE, WIDE, PICTURE / 255, PICTURE * 1.0, PICTURE.astype(np.float32)])
@pytest.mark.parametrize("thumbnail", [None, 0, 1])
def test_tiffs_of_any_type_with_or_without_a_thumbnail(tmp_path, values, thumbnail):
    pages = [values]
    if thumbnail is not None:
        pages.insert(thumbnail, PICTURE[::8, ::8])
    with tifffile.TiffWriter(tmp_path / "a.tif") as tiff:
        for page in pages:
            tiff.write(page, subfiletype=int(page is not values))
    np.testing.assert_array_equal(read_roi(tmp_path / "a.tif").pixels, WIDE)
    assert images.pixel_count(tmp_path / "a.tif") == 128 * 128


def test_bmp(tmp_path):
    np.testing.assert_array_equal(read(tmp_path, Image.fromarray(PICTURE), "a.bmp"), WIDE)


@pytest.mark.parametrize("implicit", [True, False])
@pytest.mark.parametrize(
    ("slope", "photometric", "inverted"),
    [(2, "MONOCHROME2", False), (-1, "MONOCHROME2", True), (-1, "MONOCHROME1", False)],
)
def test_a_bare_dicom_and_its_slope(tmp_path, implicit, slope, photometric, inverted):
    dicom = Dataset()
    dicom.set_pixel_data(WIDE, photometric, 16)
    dicom.RescaleSlope, dicom.RescaleIntercept = slope, 0
    del dicom.file_meta
    dicom.save_as(tmp_path / "bare", implicit_vr=implicit, little_endian=True)
    assert b"DICM" not in (tmp_path / "bare").read_bytes()[:132]
    np.testing.assert_array_equal(read_roi(tmp_path / "bare").pixels, 65535 - WIDE if inverted else WIDE)


@pytest.mark.parametrize(("syntax", "error"), [(uid.JPEGExtended12Bit, 64), (uid.HTJ2KLossless, 0)])
def test_12_bit_jpeg_and_htj2k_dicom(tmp_path, syntax, error):
    pixels = WIDE >> 4
    if syntax == uid.HTJ2KLossless:
        stream = imagecodecs.htj2k_encode(pixels, reversible=True)
    else:
        stream = imagecodecs.jpeg8_encode(pixels, level=100, bitspersample=12)
    packed = read_dicom(tmp_path, pixels, 12, syntax=syntax, stream=stream)
    np.testing.assert_allclose(packed, read_dicom(tmp_path, pixels, 12).astype(int), atol=error)
