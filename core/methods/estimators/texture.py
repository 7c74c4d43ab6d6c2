"""Shape, margin and texture features of the mass in an ROI. Lengths are pixels of a 128 x 128 ROI."""

from typing import Self

import numpy as np
from scipy import ndimage
from skimage.feature import graycomatrix, graycoprops, local_binary_pattern
from skimage.filters import threshold_otsu
from skimage.measure import regionprops
from skimage.transform import resize
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from mammobench.core.methods import progress

Features = dict[str, float]

SIDE = 128
TINY = 1e-6  # far below one grey level; it keeps the ratios of a blank ROI finite
ROWS, COLUMNS = np.indices((SIDE, SIDE), np.float32)
ANGLES = np.linspace(0, 2 * np.pi, 128, endpoint=False)
RAYS = np.array([np.sin(ANGLES), np.cos(ANGLES)])[:, :, None]
# Crops are drawn around the mass, but seldom exactly: prefer the middle without insisting on it.
NEAR_MIDDLE = np.exp(-((ROWS - 63.5) ** 2 + (COLUMNS - 63.5) ** 2) / (2 * 36**2))
GREY_LEVELS = 16


class TextureFeatures(TransformerMixin, BaseEstimator):
    """Describes each ROI by itself, so there is nothing to fit."""

    def fit(self, X: np.ndarray, y: np.ndarray | None = None) -> Self:
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        table = []
        for done, image in enumerate(X, start=1):
            table.append(list(describe(image).values()))
            if done % 100 == 0:
                progress.report(f"ROI {done:,} of {len(X):,}")
        return np.array(table, np.float32)

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        return np.array(list(describe(np.zeros((SIDE, SIDE)))), dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags


def describe(image: np.ndarray) -> Features:
    """Every feature of one ROI, by name."""
    image = np.asarray(image, np.float32)
    if image.shape != (SIDE, SIDE):
        image = resize(image, (SIDE, SIDE))
    # Exposure and digitiser set brightness and contrast, so only the intensity features see them.
    standard = (image - np.median(image)) / (image.std() + TINY)
    smooth = ndimage.gaussian_filter(standard, 1.5)
    mass = segment(smooth)
    centre = np.array([ROWS[mass].mean(), COLUMNS[mass].mean()])
    radii = _radii(mass, centre)
    depth = ndimage.distance_transform_edt(~mass)
    rim = (depth <= 4) & ~ndimage.binary_erosion(mass, iterations=4)
    zones = {"in the mass": mass, "at the margin": rim, "around the mass": (depth > 4) & (depth <= 24)}
    return {
        **_shape(mass, radii),
        **_margin(smooth, centre, radii),
        **_spiculation(standard, centre, zones),
        **_intensity(image, zones),
        **_co_occurrence(standard),
        **_binary_patterns(image),
    }


def segment(smooth: np.ndarray) -> np.ndarray:
    """The bright region near the middle of a smoothed ROI. It is never empty."""
    relief = smooth - smooth.mean()
    # Tissue thins toward the skin; left in, that slope would drag the outline to one side.
    for axis in (ROWS - 63.5, COLUMNS - 63.5):
        relief = relief - axis * (axis * relief).sum() / np.square(axis).sum()
    blurred = ndimage.uniform_filter(relief, 15)
    peak = np.unravel_index(np.argmax((blurred - blurred.min() + TINY) * NEAR_MIDDLE), relief.shape)

    # Fading with distance stops the region from leaking along bright ducts and glands.
    fade = np.exp(-((ROWS - peak[0]) ** 2 + (COLUMNS - peak[1]) ** 2) / (2 * 48**2))
    height = np.maximum(relief - np.percentile(relief, 10), 0) * fade
    regions, _ = ndimage.label(height >= min(threshold_otsu(height), height[peak]))
    return ndimage.binary_fill_holes(regions == regions[peak])


def _radii(mass: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """The distance from the centre to the outermost point of the mass, along each ray."""
    steps = np.arange(1, SIDE * 3 // 4)
    inside = ndimage.map_coordinates(mass, centre[:, None, None] + RAYS * steps, order=0)
    return np.maximum((inside * steps).max(axis=1), 1)


def _shape(mass: np.ndarray, radii: np.ndarray) -> Features:
    region = regionprops(mass.astype(np.uint8))[0]
    lengths = radii / radii.mean()
    waves = np.abs(np.fft.rfft(lengths)) / len(lengths)
    return {
        "mass area": mass.mean(),
        "circularity": 4 * np.pi * region.area / region.perimeter_crofton**2,
        "solidity": region.solidity,
        "eccentricity": region.eccentricity,
        "share of the frame touched": np.concatenate([mass[0], mass[-1], mass[:, 0], mass[:, -1]]).mean(),
        "radial length spread": lengths.std(),
        "radial length roughness": np.abs(lengths - np.roll(lengths, 1)).mean(),
        "outline lobes": float(np.linalg.norm(waves[3:8])),
        "outline spikes": float(np.linalg.norm(waves[8:])),
    }


def _margin(smooth: np.ndarray, centre: np.ndarray, radii: np.ndarray) -> Features:
    """How brightness falls along each ray as it crosses the outline."""
    steps = radii[:, None] + np.arange(-10, 11)
    profiles = ndimage.map_coordinates(smooth, centre[:, None, None] + RAYS * steps, order=1, mode="nearest")
    falls = -np.diff(profiles, axis=1)
    steepest = falls.max(axis=1)
    travel = np.abs(falls).sum(axis=1) + TINY
    return {
        "margin contrast": falls.sum(axis=1).mean(),
        "margin sharpness": steepest.mean(),
        "margin sharpness, blurriest quarter": np.percentile(steepest, 25),
        "margin sharpness, sharpest quarter": np.percentile(steepest, 75),
        "margin abruptness": (steepest / travel).mean(),
        "margin steadiness": (falls.sum(axis=1) / travel).mean(),
    }


def _spiculation(standard: np.ndarray, centre: np.ndarray, zones: dict[str, np.ndarray]) -> Features:
    """Whether edges and bright lines circle the centre, like a smooth margin, or run to it, like spicules."""
    down, right = ROWS - np.float32(centre[0]), COLUMNS - np.float32(centre[1])
    distance = np.hypot(down, right) + TINY
    down, right = down / distance, right / distance
    features: Features = {}
    for scale, sigma in {"fine": 1, "coarse": 2.5}.items():
        dr, dc = np.gradient(ndimage.gaussian_filter(standard, sigma))
        (drr, drc), dcc = np.gradient(dr), np.gradient(dc, axis=1)
        slope = np.hypot(dr, dc)
        # The Hessian's two curvatures differ on a line; `radial` is that gap times cos(2 x angle to the ray).
        line = np.hypot(drr - dcc, 2 * drc)
        radial = (drr - dcc) * (down**2 - right**2) + 4 * drc * down * right
        bright = drr + dcc < 0
        maps = {
            "edge strength": slope,
            "edges facing the centre": np.abs(dr * down + dc * right) / (slope + TINY),
            "line strength": line * bright,
            "lines pointing at the centre": radial * bright / (line + TINY),
        }
        for name, values in maps.items():
            features |= {f"{scale} {name} {where}": _mean(values[zone]) for where, zone in zones.items()}
    return features


def _intensity(image: np.ndarray, zones: dict[str, np.ndarray]) -> Features:
    features: Features = {}
    for where, zone in zones.items():
        mean = _mean(image[zone])
        offsets = image[zone] - mean
        spread = _mean(offsets**2) ** 0.5
        features[f"brightness {where}"] = mean
        features[f"brightness spread {where}"] = spread
        features[f"brightness skew {where}"] = _mean(offsets**2 * offsets) / (spread + 1e-3) ** 3
    return features


def _co_occurrence(standard: np.ndarray) -> Features:
    """Haralick's statistics of the whole ROI, over four directions pooled."""
    levels = np.clip((standard + 3) / 6 * GREY_LEVELS, 0, GREY_LEVELS - 1).astype(np.uint8)
    distances = (2, 6)
    counts = graycomatrix(levels, distances, np.arange(4) * np.pi / 4, GREY_LEVELS, symmetric=True)
    pooled = counts.sum(axis=3, keepdims=True)
    return {
        f"co-occurrence {name} at {distance} pixels": value
        for name in ("contrast", "homogeneity", "energy", "correlation")
        for distance, value in zip(distances, graycoprops(pooled, name)[:, 0], strict=True)
    }


def _binary_patterns(image: np.ndarray) -> Features:
    """Shares of the rotation-invariant uniform patterns, on reduced copies that average out film grain."""
    kinds = {
        "bright spots": [0],
        "ridge ends": [1, 2],
        "edges": [3, 4, 5],
        "valley ends": [6, 7],
        "dark spots and flats": [8],
    }
    features: Features = {}
    for scale, step in {"fine": 2, "coarse": 4}.items():
        reduced = ndimage.uniform_filter(image, step)[step // 2 :: step, step // 2 :: step]
        codes = local_binary_pattern(np.rint(reduced * 65535).astype(np.int32), 8, 1, "uniform")[1:-1, 1:-1]
        shares = np.bincount(codes.astype(int).ravel(), minlength=10) / codes.size
        features |= {f"{scale} local patterns: {kind}": shares[bins].sum() for kind, bins in kinds.items()}
    return features


def _mean(values: np.ndarray) -> float:
    """0 for a zone with no pixels, as when the mass fills the ROI."""
    return float(values.mean()) if values.size else 0.0
