"""Whose each image is: from a column of labels.csv, DICOM's PatientID, or a part of its path."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from mammobench.core.data.reading import NONE
from mammobench.core.data.tables.table import BLANKS
from mammobench.core.errors import InputError
from mammobench.core.words import plural, some

from .labels import class_of, split_of

COLUMN, TAG, MARKED = "patient", "PatientID", "path"
TAKEN = "Patients were taken from"
_PERSON = r"patient|pat|pt|subject|subj|participant|person|woman"
_PERSON_HEADING = re.compile(rf"(anon\w*?)?({_PERSON})(id|no|nr|num|number|code|name|key)?|mrn|pid")
_ID_HEADING = re.compile(r"(case|study|exam|accession|record)(id|uid|no|nr|num|number|code)?")
_CBIS_ID = re.compile(r"(?<![A-Za-z0-9])P_\d{5}(?!\d)")
_MARKED_ID = re.compile(r"(?<![a-z])(patient|subject|participant)[ _-]?(id)?[ _-]?\d+(?![^\W_]*\d)", re.I)
_VIEW = re.compile(r"([ _-]?(l|r|left|right|cc|mlo|images?|imgs?))+", re.IGNORECASE)
_PART = re.compile(r"(name|folder([1-9]\d?)?)(:(-?\d\d?|[1-9]\d?-[1-9]\d?))?")
_WORD = re.compile(r"[^\W_]+")
_NO_IDS = {*BLANKS, "anonymous", "anon"}
_MOST_WORDS = 8
_PARTS = "name or folder1 (whole), name:2 (a word), name:1-3 (words) or name:-1 (the last word)"


class GapsError(InputError):
    """The likeliest source names the patients of some images only."""


@dataclass(frozen=True)
class Patients:
    group: str  # what `group=` calls their source
    ids: list[str] | None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Clues:
    """All that a set says of its images."""

    files: Sequence[str]
    labels: Sequence[str]
    columns: Mapping[str, Sequence[Any]]  # of labels.csv, and DICOM's tag
    copies: Callable[[], Iterable[int]] | None = None  # each image's set of copies, which is slow to find

    def patients(self, group: str | None = None) -> Patients:
        """By `group`, or else by the likeliest source."""
        source = self._likeliest() if group is None else self._named(group)
        if source is None:
            return Patients(NONE, None)
        if blank := [file for file, value in zip(self.files, source.values, strict=True) if not value]:
            # As one patient they would be lumped, and as one each a woman could lie on both sides of a split.
            raise (GapsError if group is None else InputError)(
                f"There is no patient in {described(source.group, self.columns)} for {some(blank)}. "
                "Give every image one (a new id for a woman who has no other image), say where the ids are "
                f'with `group=`, or set `group="{NONE}"`.'
            )
        note = (
            f"{TAKEN} {described(source.group, self.columns)}: "
            f"{plural(len(self.files), 'image')} of {plural(source.count, 'patient')}. "
            "If that is wrong, choose another source with `group=`."
        )
        return Patients(source.group, source.values, (note,) * (group is None and source.group != COLUMN))

    def choices(self, current: str | None) -> dict[str, list[str]]:
        """The sources that could name the patients, with their ids. Of those that agree, one is given."""
        found: dict[tuple[int, ...], _Source] = {}
        named = self._named(current or NONE)
        for source in [*filter(None, [named]), *sorted(self._sources(), key=lambda each: each.rank)]:
            is_possible = source is named or source.rank < _UNLIKELY or 2 < source.count < len(self.files)
            if is_possible and all(source.values):
                found.setdefault(source.sets, source)
        return {source.group: list(source.sizes) for source in found.values()}

    def _likeliest(self) -> "_Source | None":
        if COLUMN in self.columns:
            return self._named(COLUMN)
        likely = [source for source in self._sources() if source.rank < _UNLIKELY]
        best = min(likely, key=lambda each: (not all(each.values), each.rank, each.count), default=None)
        if best is None or best.rank == _STATED:
            return best
        # A lesion or a study lies within a patient, and the wider set is the safe one.
        wider = [each for each in likely if all(each.values) and each.holds(best) and each.count < best.count]
        return min(wider, key=lambda each: (each.rank > _STATED, each.count), default=best)

    def _named(self, group: str) -> "_Source | None":
        columns = {_plain(name): name for name in self.columns}
        if group.lower() == NONE:
            return None
        if name := group if group in self.columns else columns.get(_plain(group)):
            return self._column(name)
        if COLUMN in self.columns and _PERSON_HEADING.fullmatch(_plain(group)):  # its heading as written
            return self._column(COLUMN)
        if group == MARKED:
            return self._marked()
        if _PART.fullmatch(group):
            return self._part(group)
        among = f"a column ({some(self.columns, 12)}), " if self.columns else ""
        raise InputError(f"`group=` takes {among}{NONE}, or a part of the path: {_PARTS}. It got '{group}'.")

    def _sources(self) -> Iterator["_Source"]:
        yield from map(self._column, self.columns)
        if all((marked := self._marked()).values):
            yield marked
        depth = min(map(len, self._paths))
        for piece in [*(f"folder{level}" for level in range(1, depth)), "name"]:
            words = min(len(_WORD.findall(path[_place(piece)])) for path in self._paths)
            numbers = range(1, min(words, _MOST_WORDS) + 1)
            starts = (f":1-{last}" for last in numbers[1:])
            for part in ("", *starts, *(f":{number}" for number in numbers), ":-1", ":-2", ":0"):
                if all((source := self._part(piece + part)).values):
                    yield source

    def _column(self, name: str) -> "_Source":
        cells = ["" if cell is None else str(cell).strip() for cell in self.columns[name]]
        values = [cell * (name == COLUMN or cell.lower() not in _NO_IDS) for cell in cells]
        if name == TAG:  # CBIS-DDSM's is the name of a crop
            values = [found[0] if (found := _CBIS_ID.search(value)) else value for value in values]
        source, heading = _Source(name, values, self.labels), _plain(name)
        ends_in_id = re.search(r"(?<![a-z])(id|ID|Id)$|[a-z](ID|Id|UID)$|^id[ _]", name)
        # One id for most of the images, or for a class, is what an anonymiser left.
        if source.count < 2 or (source.count <= len(set(self.labels)) < len(values) / 2):
            source.rank = _UNLIKELY
        elif _PERSON_HEADING.fullmatch(heading):
            source.rank = _STATED if source.repeats() else _UNIQUE
        elif _ID_HEADING.fullmatch(heading) or ends_in_id:
            if source.are_many_and_small and source.repeats():
                source.rank = _HEADED
            elif _ID_HEADING.fullmatch(heading) and source.count == len(values):
                source.rank = _UNIQUE
        elif all(values) and source.repeats() >= 0.5 and source.share_outcomes(0.9):
            source.rank = _PURE
        return source

    def _marked(self) -> "_Source":
        """An id that says what it is, as P_00004 and patient12 do, wherever in the path it stands."""
        found = (_CBIS_ID.search(file) or _MARKED_ID.search(file) for file in self.files)
        return _Source(MARKED, [match[0] if match else "" for match in found], self.labels, _STATED)

    def _part(self, group: str) -> "_Source":
        piece, _, span = group.partition(":")
        place = _place(piece)
        needed = place + 2 if place >= 0 else -place
        values = [_words(path[place], span) if len(path) >= needed else "" for path in self._paths]
        source = _Source(group, values, self.labels)
        if not source.are_many_and_small:
            return source
        # A counter starts again in each folder, so only the images of one folder show that an id repeats.
        within = [(side, *path[:place]) for side, path in zip(self._sides, self._paths, strict=True)]
        is_start = span in ("", "1") or span.startswith("1-")
        if source.repeats(self._sides) >= 0.1 and source.share_outcomes(0.5):
            source.rank = _PURE
        elif is_start and source.repeats(() if place >= 0 and self._lie_above_classes else within) >= 0.5:
            source.rank = _UNLIKELY if self._only_marks_copies(values) else _LEADING
        return source

    def _only_marks_copies(self, values: list[str]) -> bool:
        """As 1, 1_flipped and 1_bright do, numbered afresh in each class. Copies are kept together anyway."""
        named = list(zip(self.labels, values, strict=True))
        return bool(self.copies and len(set(zip(named, self.copies(), strict=True))) == len(set(named)))

    @cached_property
    def _paths(self) -> list[list[str]]:
        """Each image's folders and name, without the suffix and the folders of a class, a split or a view."""
        paths = [file.split("/") for file in self.files]
        folders = {name for path in paths for name in path[:-1]}
        plain = {name for name in folders if class_of(name) or split_of(name) or _VIEW.fullmatch(name)}
        return [[*(name for name in path[:-1] if name not in plain), _stem(path[-1])] for path in paths]

    @cached_property
    def _sides(self) -> list[tuple[str, str | None]]:
        return list(zip(self.labels, map(split_of, self.files), strict=True))

    @cached_property
    def _lie_above_classes(self) -> bool:
        """As in 10253/benign/a.png, where a woman's folder holds her classes."""
        return all(class_of(posixpath.basename(posixpath.dirname(file))) for file in self.files)


# How good a source is: its name says that it is the patient; it is headed as an id; its sets share their
# outcome; it starts the paths; it is an id that never repeats; or none of these.
_STATED, _HEADED, _PURE, _LEADING, _UNIQUE, _UNLIKELY = range(6)


@dataclass(eq=False)
class _Source:
    group: str
    values: list[str]  # empty where it gives none
    labels: Sequence[str]
    rank: int = _UNLIKELY

    def __post_init__(self) -> None:
        spellings: dict[str, str] = {}
        self.values = [spellings.setdefault(value.casefold(), value) for value in self.values]
        self.sizes = Counter(filter(None, self.values))
        self.count = len(self.sizes)

    @property
    def sets(self) -> tuple[int, ...]:
        numbers: dict[str, int] = {}
        return tuple(numbers.setdefault(value, len(numbers)) for value in self.values)

    @property
    def are_many_and_small(self) -> bool:
        """Unlike views, sites or kinds of lesion, which are few and large."""
        cases = len(self.values)
        is_many = self.count >= 20 or (self.count >= 6 and self.count**2 >= cases)
        return is_many and self.count < cases and max(self.sizes.values()) * 3 <= cases

    def repeats(self, within: Sequence[Hashable] = ()) -> float:
        """The share of the images that have the value of another, with the same `within`."""
        keys = Counter(zip(self.values, within or self.values, strict=True))
        return sum(size for (value, _), size in keys.items() if value and size > 1) / len(self.values)

    def share_outcomes(self, least: float) -> bool:
        """Whether a set's images agree in class: by a kappa of `least`, and too often for chance."""
        pairs = _pairs(self.values)
        chance = _pairs(self.labels) / _pairs("." * len(self.labels))
        if not self.are_many_and_small or chance == 1:
            return False
        excess = _pairs(zip(self.values, self.labels, strict=True)) - pairs * chance
        return excess >= max(least * pairs * (1 - chance), 3 * (pairs * chance * (1 - chance)) ** 0.5)

    def holds(self, other: "_Source") -> bool:
        """Whether each set of the other lies within one of these."""
        return len(set(zip(other.values, self.values, strict=True))) == other.count


def described(group: str, columns: Iterable[str]) -> str:
    """A source in words."""
    if group == TAG:
        return "the DICOM tag PatientID"
    if group in columns:
        return f"the column '{group}'"
    if group == MARKED:
        return "the id in each path"
    piece, _, span = group.partition(":")
    whole = {"name": "the file's name", "folder": "the folder's name"}.get(piece)
    whole = whole or f"the name of folder {piece.removeprefix('folder')}"
    ends = {"0": "the start", "-1": "the last word", "-2": "the last word but one"}
    words = f"words {span.replace('-', ' to ')}" if "-" in span[1:] else f"word {span}"
    return f"{ends.get(span, words)} of {whole}" if span else whole


def _pairs(values: Iterable[Hashable]) -> int:
    """How many pairs are equal."""
    return sum(size * (size - 1) // 2 for size in Counter(values).values())


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())


def _stem(name: str) -> str:
    return re.sub(r"\.[A-Za-z]\w{1,4}$", "", name)


def _place(piece: str) -> int:
    """In a path. Plain `folder` is the one that holds the image."""
    return {"name": -1, "folder": -2}.get(piece) or int(piece.removeprefix("folder")) - 1


def _words(text: str, span: str) -> str:
    """Words `2`, `1-3` or `-1` of the text. Word 0 ends with the first number, as p01 does in p01a."""
    if not span:
        return text
    if not int(span.rpartition("-")[2]):
        return start[0] if (start := re.match(r"\D*\d+", text)) else ""
    words = list(_WORD.finditer(text))
    first, last = map(int, span.split("-")) if "-" in span[1:] else (int(span), int(span))
    if max(abs(first), last) > len(words):
        return ""
    return text[words[first - (first > 0)].start() : words[last - (last > 0)].end()]
