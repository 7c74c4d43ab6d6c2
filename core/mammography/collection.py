"""Finds a collection of films by its name."""

from mammobench.core.errors import InputError, unknown_name
from mammobench.core.memory import remembered
from mammobench.core.storage import Area

from .ingest.stored import MANIFEST, SYNTHETIC, Collection, read_collection


def collection_names() -> list[str]:
    """Every finished import, whether or not it can be opened."""
    return Area.FILMS.names(MANIFEST)


def open_collection(name: str) -> Collection:
    if name == SYNTHETIC:
        from .ingest.synthetic import synthetic_collection  # it loads the readers

        return synthetic_collection()
    if name in (names := collection_names()):
        return read_collection(Area.FILMS.folder / name)
    error = unknown_name("collection of films", name, [*names, SYNTHETIC])
    raise InputError(f"{error} To add one, run: mammobench import ddsm|mias|cbis PATH")


def shared_collection(name: str) -> Collection:
    """One object for all visitors, until the collection is imported again."""
    if name == SYNTHETIC:
        return open_collection(name)
    return _opened(name, (Area.FILMS.folder / name / MANIFEST).stat().st_mtime_ns)


@remembered
def _opened(name: str, changed: int) -> Collection:
    return open_collection(name)
