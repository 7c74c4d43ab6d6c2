"""Scores a detector on a collection, and says in words what came of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mammobench.core.errors import InputError
from mammobench.core.words import plural

from .cases import Film
from .collection import Collection
from .detector import Prompt
from .froc import Froc, Targets, score_prompts

USUAL_RATE = 4


@dataclass(frozen=True, eq=False)
class Evaluation:
    froc: Froc
    films: set[str]  # those that were scored
    targets: Targets
    detector: str
    synthetic: bool
    notes: list[str]

    def headline(self, rate: float = USUAL_RATE) -> str:
        point = self.froc.at(rate)
        films = plural(self.froc.films, "synthetic film" if self.synthetic else "film")
        return (
            f"{self.detector} finds {point.tp:,.0f} of {self.targets.name(self.froc.regions)} "
            f"({point.sensitivity:.0%}) on {films}, with an average of up to {rate:g} false "
            f"{'prompt' if rate == 1 else 'prompts'} a film."
        )


def evaluate(
    collection: Collection,
    detections: Mapping[str, Sequence[Prompt]] | None = None,
    targets: Targets | None = None,
    films: Sequence[Film] | None = None,
) -> Evaluation:
    """Without `detections` it scores the baseline detector, and without `films` all the films."""
    targets, notes = targets or Targets(), []
    asked = list(collection.films.values()) if films is None else films
    scored = [film for film in asked if film.name in collection.pieces]
    if detections is not None and not collection.pieces:
        scored = list(asked)  # someone else's detections need the outlines only
    if not scored:
        raise InputError("None of these films has an image, so the baseline detector has nothing to search.")
    if len(scored) < len(asked):
        notes.append(f"Left out for want of an image: {plural(len(asked) - len(scored), 'film')}.")
    prompts = collection.prompts if detections is None else detections
    froc = score_prompts(scored, prompts, targets)
    if froc.unlocated:
        notes.append(f"Not counted for want of a location: {targets.name(froc.unlocated)}.")
    if detections is None and collection.kind == "mias":
        notes.append(
            "The detector was designed on some of MIAS's films, so expect less on other collections."
        )
    if detections is not None:
        if ignored := sum(map(len, detections.values())) - len(froc.prompts):
            notes.append(f"Ignored, as not on the scored films: {plural(ignored, 'detection')}.")
        if silent := len(scored) - froc.prompts.film.nunique():
            notes.append(f"Scored as having no prompts: {plural(silent, 'film')} with no row in the file.")
    detector = "The baseline detector" if detections is None else "Your detector"
    return Evaluation(froc, {film.name for film in scored}, targets, detector, collection.synthetic, notes)
