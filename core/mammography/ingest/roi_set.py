"""Gathers the ROIs of a collection into an ROI set, which comparisons run on."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mammobench.core.data.rois.stored import STACK, RoiSet, write_stack
from mammobench.core.mammography.cases import Case, Finding, describe, films_of
from mammobench.core.words import plural

from .stored import Collection

_UNEVEN = 0.25  # a gap between two digitisers' shares of cancers that is worth a warning


def roi_rows(collection: Collection, cases: list[Case]) -> Iterator[dict[str, Any]]:
    """Each ROI's name, class, place and BI-RADS fields, in the order of the films and their windows."""
    lesions: dict[str, dict[object, int]] = defaultdict(dict)
    for case, film in films_of(cases):
        breast = f"{case.patient}_{film.side.upper()}"
        findings = {finding.number: finding for finding in film.findings}
        piece = collection.pieces.get(film.name)
        for number, window in enumerate(piece.windows if piece else (), 1):
            finding = None if window.finding is None else findings[window.finding]
            label = finding.label if finding else "normal"
            known = lesions[breast]
            lesion = known.setdefault(
                _in_any_view(finding) if finding else (film.name, number), len(known) + 1
            )
            yield {
                "roi": f"{label}/{film.name}_{window.finding or number}",
                "label": label,
                **describe(case, film, finding),
                "breast": breast,
                "lesion": f"{breast}_{lesion}",
                "split": finding and finding.split,
                "x": round(window.x, 1),
                "y": round(window.y, 1),
                "width_mm": round(window.mm, 2),
            }


def _in_any_view(finding: Finding) -> tuple[object, ...]:
    """No collection links a breast's views outright, so findings are one lesion only if all this agrees."""
    return finding.listed_as or finding.number, finding.kinds, finding.label


def stage_roi_set(collection: Collection, out: Path) -> tuple[RoiSet | None, list[str]]:
    """The set, written into `out`, unless it could not be compared; and what to tell the user about it."""
    rows = list(roi_rows(collection, collection.cases))
    notes = _left_out(collection) + _unmatched(rows) + _uneven_malignancy(rows)
    classes = {row["label"] for row in rows}
    if len(classes) < 2:
        held = f"all its ROIs are {classes.pop()}" if classes else "no ROI could be cut"
        return None, [*notes, f"There is nothing to compare yet: {held}, and a comparison needs two classes."]
    details = {column: [row[column] for row in rows] for column in rows[0]}
    if not any(details["split"]):
        del details["split"]
    images = (roi for film in dict.fromkeys(details["film"]) for roi in collection.rois(film))
    rois = RoiSet(
        name=collection.name,
        label=collection.name,
        folder=out,
        stack_digest=write_stack(out / STACK, len(rows), images),
        files=details.pop("roi"),
        labels=details.pop("label"),
        patients=details.pop("patient"),
        source=collection.source,
        notes=tuple(notes),
        details=details,
    )
    return rois, notes


def _left_out(collection: Collection) -> list[str]:
    findings = [finding for name in collection.pieces for finding in collection.films[name].findings]
    reasons = {
        "with no location": sum(finding.outline is None for finding in findings),
        "of unproven pathology": sum(finding.label is None for finding in findings),
    }
    return [
        f"No ROI was cut for {plural(count, 'finding')} {why}." for why, count in reasons.items() if count
    ]


def _unmatched(rows: list[dict[str, Any]]) -> list[str]:
    normal = Counter(row["digitiser"] for row in rows if row["label"] == "normal")
    abnormal = Counter(row["digitiser"] for row in rows if row["label"] != "normal")
    if len({normal[digitiser] / count for digitiser, count in abnormal.items()}) < 2:
        return []
    counts = "; ".join(f"{name}, {normal[name]:,} to {count:,}" for name, count in sorted(abnormal.items()))
    return [
        f"Normal and abnormal ROIs are not in the same ratio on every digitiser ({counts}), so on the "
        "abnormality task a classifier may learn the scanner. Import normal cases from each digitiser."
    ]


def _uneven_malignancy(rows: list[dict[str, Any]]) -> list[str]:
    """DDSM's DBA scanned cancer cases but no benign ones, and findings cannot be matched as normals are."""
    cancers = Counter(row["digitiser"] for row in rows if row["label"] == "malignant")
    findings = Counter(row["digitiser"] for row in rows if row["label"] != "normal")
    shares = [cancers[digitiser] / count for digitiser, count in findings.items()]
    if not shares or max(shares) - min(shares) < _UNEVEN:
        return []
    counts = "; ".join(f"{name}, {cancers[name]:,} of {count:,}" for name, count in sorted(findings.items()))
    return [
        f"The share of findings that are malignant differs between digitisers ({counts}), so on the "
        'malignancy task a classifier may learn the scanner. Check its results with `by="digitiser"`.'
    ]
