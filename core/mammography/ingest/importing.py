"""Imports a collection: indexes it, reads each film once, and stores the result with its ROI set."""

from collections.abc import Callable, Container
from dataclasses import dataclass, field, replace
from pathlib import Path

from joblib import Parallel, cpu_count, delayed

from mammobench.core.data.rois import sets
from mammobench.core.data.rois.stored import RoiSet
from mammobench.core.errors import InputError, unknown_name
from mammobench.core.mammography.cases import Case, Film, Index, films_of
from mammobench.core.mammography.readers.cbis import index_cbis
from mammobench.core.mammography.readers.ddsm import index_ddsm
from mammobench.core.mammography.readers.mias import index_mias, unpack_mias
from mammobench.core.storage import Area, staging
from mammobench.core.words import Progress, plural

from .cutting import Cutting, Wanted, plan_normals
from .pieces import FilmRead, make_piece, piece_key, stored_read
from .roi_set import stage_roi_set
from .stored import MANIFEST, SYNTHETIC, Collection, read_collection, write_collection

READERS: dict[str, Callable[[Path], Index]] = {"ddsm": index_ddsm, "mias": index_mias, "cbis": index_cbis}
_FILMS_A_WORKER = 8  # fewer do not repay starting one


@dataclass(frozen=True)
class Imported:
    collection: Collection
    rois: RoiSet | None  # None unless there are ROIs of two classes
    resumed: int  # films that an earlier import had read


def import_collection(
    kind: str,
    path: Path | str,
    name: str | None = None,
    cutting: Cutting | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Imported:
    """`name` defaults to the kind. Importing again adds new films and redoes changed ones."""
    if kind not in READERS:
        raise unknown_name("kind of collection", kind, READERS)
    if jobs is not None and jobs < 1:
        raise InputError(f"The number of jobs must be 1 or more; got {jobs}.")
    path, name = Path(path), kind if name is None else name
    check_name(name)
    index = READERS[kind](unpack_mias(path) if kind == "mias" and path.is_file() else path)
    if not index.cases:
        raise InputError("\n- ".join([f"{path} holds no usable film.", *index.problems[:20], *index.notes]))
    folder = Area.FILMS.folder / name
    old = read_collection(folder) if (folder / MANIFEST).exists() else None
    _check_nothing_is_lost(old, index.cases, {film.name for _, film in films_of(index.cases) if film.file})
    collection, resumed = read_films(kind, index, folder, cutting or Cutting(), jobs or cpu_count(), progress)
    _check_nothing_is_lost(old, collection.cases, collection.pieces)
    with staging() as out:
        rois, notes = stage_roi_set(collection, out)
        sets.supersede(name, rois)
    collection = replace(collection, notes=collection.notes + notes)
    write_collection(collection)
    return Imported(collection, sets.imported_set(name) if rois else None, resumed)


def check_name(name: str) -> None:
    """An import replaces the ROI set of its name, so that must be one that was cut from films."""
    sets.check_name(name)
    rois = sets.imported_set(name) if name in sets.imported_names() else None
    # A user's labels.csv can have a film column too, but gives the set no source.
    taken = rois is not None and not (rois.source and "film" in rois.details)
    if taken or name.lower() == SYNTHETIC:
        raise InputError(f"The name '{name}' is taken by another dataset. Choose another with `name=`.")


def _check_nothing_is_lost(old: Collection | None, cases: list[Case], with_image: Container[str]) -> None:
    if old is None:
        return
    films = {film.name for _, film in films_of(cases)}
    lost = [name for name in old.films if name not in (with_image if name in old.pieces else films)]
    if lost:
        raise InputError(
            f"The collection '{old.name}' has {plural(len(lost), 'film')} that this import lacks or cannot "
            f"read, such as {lost[0]}. Choose another with `name=`, or delete {old.folder} to replace it."
        )


def read_films(
    kind: str, index: Index, folder: Path, cutting: Cutting, jobs: int, progress: Progress | None
) -> tuple[Collection, int]:
    """Writes the films' pieces into `folder`, but no manifest. Also returns how many were there already."""
    folder.mkdir(parents=True, exist_ok=True)
    films = [film for _, film in films_of(index.cases) if film.file]
    reader = _Reader(folder, cutting.roi_mm, jobs, len(films), progress)
    # Normal films come second, since their ROIs take after the abnormal ones.
    reader.read([film for film in films if not film.normal], {})
    cut = [
        (film, window)
        for film in films
        if not film.normal and (piece := reader.done[film.name].piece)
        for window in piece.windows
    ]
    normal = [film for film in films if film.normal]
    reader.read(normal, plan_normals(cut, normal, cutting.normals))
    outcomes = {film.name: reader.done[film.name] for film in films}
    cases = [
        replace(case, films=tuple(outcomes[film.name].film if film.file else film for film in case.films))
        for case in index.cases
    ]
    collection = Collection(
        folder=folder,
        name=folder.name,
        kind=kind,
        cases=cases,
        pieces={name: outcome.piece for name, outcome in outcomes.items() if outcome.piece},
        problems=index.problems + [problem for outcome in outcomes.values() for problem in outcome.problems],
        notes=index.notes,
    )
    return collection, reader.resumed


@dataclass
class _Reader:
    folder: Path
    roi_mm: float | None
    jobs: int
    total: int
    progress: Progress | None
    done: dict[str, FilmRead] = field(default_factory=dict)
    resumed: int = 0

    def read(self, films: list[Film], plan: dict[str, list[Wanted]]) -> None:
        tasks = []
        for film in films:
            wanted = plan.get(film.name, [])
            key = piece_key(film, self.roi_mm, wanted)
            if outcome := stored_read(self.folder, key):
                self.resumed += 1
                self._finish(outcome)
            else:
                tasks.append(delayed(make_piece)(film, self.roi_mm, wanted, self.folder, key))
        jobs = max(1, min(self.jobs, self.total // _FILMS_A_WORKER))
        for outcome in Parallel(jobs, return_as="generator_unordered", batch_size=1)(tasks):
            self._finish(outcome)

    def _finish(self, outcome: FilmRead) -> None:
        self.done[outcome.film.name] = outcome
        if self.progress:
            self.progress(len(self.done), self.total)
