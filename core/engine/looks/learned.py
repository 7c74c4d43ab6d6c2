"""What a method learned, for a closer look at one split. This runs in the worker that refits it."""

from typing import Any

import numpy as np

from mammobench.core.data.dataset import ROI_SIDE
from mammobench.core.engine.pipeline import evenly_spaced, flatten, score
from mammobench.core.engine.tasks import Look, Unit
from mammobench.core.engine.trained import Trained
from mammobench.core.methods.spec import Arrays

# These limits keep a record to a few hundred kilobytes, whatever the size of the data.
MOST_POINTS = 800  # of the training cases, and of the test cases
MOST_COMPONENTS = 12
MOST_COLUMNS = 30
MOST_VARIANCES = 500
REBUILT_ROIS = 5
REBUILT_ROWS = 60
GRID = 90

DETAILS = Look(f"{__name__}.details", version=1)
Parts = tuple[np.ndarray, np.ndarray]  # training and test


def details(trained: Trained) -> Arrays:
    unit, model, train, test = trained.unit, trained.model, trained.train, trained.test
    if model is None:
        return {}
    stage, inputs = unit.stage, (flatten(train), flatten(test))
    found = {
        "shown_train": evenly_spaced(len(train), MOST_POINTS),
        "shown_test": evenly_spaced(len(test), MOST_POINTS),
    }

    def shown(parts: Parts) -> np.ndarray:
        return np.concatenate([parts[0][found["shown_train"]], parts[1][found["shown_test"]]])

    projected, centroids, display = inputs, None, stage.entry.display
    if trained.reducing:
        reducer = trained.reducing[0]
        if display.centroids:  # shown where the clusters are
            parts = (stage.dataset.features[part] for part in (stage.split.train, stage.split.test))
            clustered, others = (flatten(trained.prepared(part)) for part in parts)
            projected, centroids = (clustered, others), display.centroids(reducer)
        found |= _components(unit, reducer, centroids, train.shape[1])
    found |= _projection(unit, projected[0], shown(projected), centroids)
    if inputs[0].shape[1] == 2 and not display.discrete:
        found |= _boundary(unit, model, shown(inputs))
    return found | _weights(unit, model, inputs[0]) | _rebuilt(unit, model, inputs[1])


def _components(unit: Unit, reducer: Any, centroids: np.ndarray | None, n_inputs: int) -> Arrays:
    rows = getattr(reducer, "components_", None) if centroids is None else centroids
    if rows is None:
        return {}
    numbers = unit.stage.entry.display.best_first(np.arange(min(len(rows), n_inputs)))
    found = {"numbers": (numbers := np.sort(numbers[:MOST_COMPONENTS]))}
    if hasattr(reducer, "explained_variance_ratio_"):
        found["variance"] = reducer.explained_variance_ratio_[:MOST_VARIANCES]
    if unit.stage.dataset.kind == "images":
        return found | {"basis": _signed_pictures(rows[numbers])}
    columns = np.sort(np.argsort(-np.abs(rows[numbers]).max(axis=0), kind="stable")[:MOST_COLUMNS])
    return found | {"loadings": rows[numbers][:, columns], "loading_columns": columns}


def _signed_pictures(rows: np.ndarray) -> np.ndarray:
    """int8, each scaled so that a few extreme pixels do not wash out the rest."""
    peaks = np.quantile(np.abs(rows), 0.99, axis=1, keepdims=True)
    scaled = (127 * rows / np.where(peaks > 0, peaks, 1)).round().clip(-127, 127)
    return scaled.astype(np.int8).reshape(-1, ROI_SIDE, ROI_SIDE)


def _projection(unit: Unit, train: np.ndarray, points: np.ndarray, centroids: np.ndarray | None) -> Arrays:
    """Up to three coordinates: the columns themselves if they serve, else their principal components."""
    from sklearn.decomposition import PCA

    arrays = {"points": points} | ({} if centroids is None else {"centroids": centroids})
    if centroids is None and (train.shape[1] <= 3 or unit.stage.entry.display.is_projection):
        return {"points": points[:, :3].astype(np.float32)}
    pca = PCA(min(3, *train.shape), random_state=0).fit(train)
    found = {name: pca.transform(array).astype(np.float32) for name, array in arrays.items()}
    return found | {"projected_variance": pca.explained_variance_ratio_}


def _boundary(unit: Unit, model: Any, points: np.ndarray) -> Arrays:
    low, high = points.min(axis=0), points.max(axis=0)
    room = np.where(high > low, 0.04 * (high - low), 1)
    axes = np.linspace(low - room, high + room, GRID).T.astype(points.dtype)
    grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
    scores = score(model, grid, unit.entry.probabilities)
    return {"plane": points, "grid_axes": axes, "grid_scores": scores.reshape(GRID, GRID).astype(np.float32)}


def _weights(unit: Unit, model: Any, train: np.ndarray) -> Arrays:
    for name, attribute in (("weights", "coef_"), ("importances", "feature_importances_")):
        if (values := getattr(model, attribute, None)) is not None:
            values = np.ravel(values)
            if unit.stage.output_kind == "images":
                return {f"pixel_{name}": _signed_pictures(values[None])}
            if name == "weights":  # components and distances differ in spread, even from scaled features
                values = values * train.std(axis=0)
            largest = np.argsort(-np.abs(values), kind="stable")[:MOST_COLUMNS]
            return {name: values[largest], "weighted_columns": largest}
    return {}


def _rebuilt(unit: Unit, model: Any, test: np.ndarray) -> Arrays:
    if not hasattr(model, "reconstruct"):
        return {}
    on_pixels = unit.stage.output_kind == "images"
    rows = evenly_spaced(len(test), REBUILT_ROIS if on_pixels else REBUILT_ROWS)
    rebuilt = model.reconstruct(test[rows])
    if on_pixels:
        pictures = (255 * rebuilt.clip(0, 1)).round().astype(np.uint8).reshape(-1, ROI_SIDE, ROI_SIDE)
        return {"rebuilt_rows": rows, "rebuilt_rois": pictures}
    return {"rebuilt_rows": rows, "given": test[rows, :MOST_COLUMNS], "rebuilt": rebuilt[:, :MOST_COLUMNS]}
