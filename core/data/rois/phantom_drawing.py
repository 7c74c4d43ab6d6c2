"""Draws one synthetic patient: a patch of tissue, perhaps with a mass, seen in several views."""

from collections.abc import Iterator

import numpy as np
from scipy import fft, ndimage, special

from mammobench.core.data.dataset import ROI_SIDE

_ATYPICAL = 0.04  # the share of masses that look like the other class: round cancers, spiculated scars
_SIDE = 160  # wider than an ROI, so that a view can turn and shift
_Y, _X = np.indices((_SIDE, _SIDE), dtype=np.float32) - (_SIDE - 1) / 2
_FY, _FX = np.meshgrid(fft.fftfreq(_SIDE), fft.rfftfreq(_SIDE), indexing="ij")
_ANGLES = np.linspace(-np.pi, np.pi, 720, endpoint=False)


def draw_views(label: str, views: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Images from 0 to 1. They share the patient's tissue and mass, so a split by image leaks."""
    scene = _tissue(rng)
    if label == "normal":
        # An island of dense tissue, so that a bright middle does not give a mass away.
        scene += rng.uniform(0, 0.6) * np.exp(-(_X**2 + _Y**2) / rng.uniform(22, 42) ** 2)
    else:
        scene += _mass((label == "malignant") != (rng.random() < _ATYPICAL), rng)
    exposure = rng.normal(-0.1, 0.3)
    for _ in range(views):
        density = _turn(scene, rng) + 0.05 * _texture(rng, 1.6)[:ROI_SIDE, :ROI_SIDE]
        grain = 0.02 * rng.standard_normal(density.shape)
        yield special.expit(density + grain + exposure + rng.normal(0, 0.06))  # film's S-shaped response


def _texture(rng: np.random.Generator, slope: float, stretch: float = 1) -> np.ndarray:
    """Unit-variance noise whose amplitude falls as frequency ** -slope, drawn out along some direction."""
    angle = rng.uniform(0, np.pi)
    along, across = _FX * np.cos(angle) + _FY * np.sin(angle), _FY * np.cos(angle) - _FX * np.sin(angle)
    power = ((stretch * along) ** 2 + across**2 + 0.012**2).astype(np.float32)
    white = fft.rfft2(rng.standard_normal((_SIDE, _SIDE), dtype=np.float32))
    field = fft.irfft2(white * power ** (-slope / 2))
    return (field - field.mean()) / field.std()


def _tissue(rng: np.random.Generator) -> np.ndarray:
    """Cloudy glands, thin strands and a slope in thickness."""
    glands = rng.uniform(0.08, 0.2) * _texture(rng, rng.uniform(1.7, 2.1), rng.uniform(1, 2))
    # The zero contours of a smooth field are long curved lines.
    strands = np.exp(-((_texture(rng, 2.6, 4) / 0.2) ** 2)) * special.expit(2 * _texture(rng, 2))
    slope = rng.normal(0, 0.003, 2)
    return glands + rng.uniform(0.04, 0.2) * strands + slope[0] * _X + slope[1] * _Y


def _mass(spiculated: bool, rng: np.random.Generator) -> np.ndarray:
    """Spiculated masses tend to be smaller, denser and less sharp than round ones, with much overlap."""
    centre, tilt, squash = rng.normal(0, 4, 2), rng.uniform(0, np.pi), rng.uniform(1, 1.3)
    place = (_X - centre[0] + 1j * (_Y - centre[1])) * np.exp(1j * tilt)
    distance = np.hypot(place.real / squash, place.imag * squash)
    sector = ((np.angle(place) + np.pi) / (2 * np.pi) * len(_ANGLES)).astype(int) % len(_ANGLES)

    lobes = np.arange(2, 9)[:, None]
    waves = rng.normal(0, 1, lobes.shape) / lobes * np.cos(lobes * _ANGLES + rng.uniform(0, 7, lobes.shape))
    roughness = rng.uniform(0.08, 0.22) if spiculated else rng.uniform(0.02, 0.14)
    size = rng.uniform(17, 30) if spiculated else rng.uniform(22, 37)
    radius = (size * np.exp(roughness * waves.sum(axis=0)))[sector]
    blur = rng.uniform(2, 6) if spiculated else rng.uniform(0.8, 4)
    contrast = rng.uniform(0.5, 1.2) if spiculated else rng.uniform(0.3, 0.8)
    mass = special.expit((radius - distance) / blur) * (0.6 + 0.4 * np.exp(-((distance / radius) ** 2)))
    if spiculated:
        bend = (6 * _texture(rng, 2.5)).astype(int)
        rays = _spicules(rng)[(sector + bend) % len(_ANGLES)]
        reach = np.exp(-np.maximum(distance - radius, 0) / rng.uniform(12, 30))
        mass += rng.uniform(0.08, 0.5) * rays * reach * special.expit((distance - 0.7 * radius) / 4)
    return contrast * mass


def _spicules(rng: np.random.Generator) -> np.ndarray:
    """Brightness by angle: narrow peaks of uneven height."""
    shape = (rng.integers(10, 26), 1)
    apart = (_ANGLES - rng.uniform(0, 2 * np.pi, shape) + np.pi) % (2 * np.pi) - np.pi
    peaks = rng.uniform(0.4, 1, shape) * np.exp(-((apart / rng.uniform(0.025, 0.06, shape)) ** 2))
    return peaks.max(axis=0)


def _turn(scene: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The middle of the scene, a little turned, scaled and shifted."""
    angle, zoom = rng.normal(0, 0.15), rng.uniform(0.92, 1.08)
    matrix = zoom * np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    offset = (_SIDE - 1) / 2 - matrix @ np.full(2, (ROI_SIDE - 1) / 2) + rng.normal(0, 2.5, 2)
    return ndimage.affine_transform(scene, matrix, offset, (ROI_SIDE, ROI_SIDE), order=1, mode="mirror")
