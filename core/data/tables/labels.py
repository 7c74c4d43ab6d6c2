"""Which column is the outcome, and which of its labels is the disease."""

import re
from collections.abc import Iterable, Sequence

from mammobench.core.errors import InputError
from mammobench.core.words import quoted, some

from .table import GAPS, Column, Labels, Table, key_of, words_of

NO_OUTCOME = (*GAPS, "unknown", "missing")
_DISEASE = {
    *("malignant", "malignancy", "malign", "maligne", "maligno", "cancer", "cancerous", "carcinoma"),
    *("abnormal", "disease", "diseased", "tumor", "tumour", "recurrence", "recurrent", "relapse"),
    *("recurred", "relapsed", "malin"),
}
_HEALTH = {"benign", "benigne", "benigno", "bénin", "bénigne", "normal", "healthy", "control", "controls"}
_NEGATIONS = {"no", "non", "not", "free", "without", "negative", "neg", "absent", "excluded"}
# These mean disease only beside their opposite: M is also a sex.
_PAIRS = {"m": {"b", *_HEALTH}, "case": {"control"}, "patient": _HEALTH, "patients": _HEALTH}
# These do so only once the column is known to be the outcome: a receptor is positive too.
_WEAK_PAIRS = {"positive": {"negative"}, "pos": {"neg"}, "dead": {"alive"}, "deceased": {"living"}}
_ANSWERS = {"yes": {"no"}, "y": {"n"}, "true": {"false"}}  # to a heading such as "cancer"
_HEADINGS = ("diagnosis", "pathology", "outcome", "target", "class", "label", "classification", "diagnose")
_WEAK_HEADINGS = ("y", "dx", "severity", "result", "status", "truth", "histology", "histopathology")
_MENTIONS = {*_HEADINGS, "result", "histology", "histopathology"}
_UNDECIDED = re.compile(
    r"(.* )?(pending|await\w*|unknown|missing|declined|refused|indeterminate|inconclusive|equivocal|uncertain"
    r"|undetermined|unproven|unconfirmed|unverified|unclear|insufficient|inadequate|unsatisfactory|withdr\w+"
    r"|lost|ltfu|tb[acd]|unk|non ?diagnostic|no (biopsy|result|data|histology|pathology|follow.*)"
    r"|not (yet.*|biopsied|done|known|available|applicable|assess\w+|evalu\w+|tested|performed|re[cp]or\w+"
    r"|confirmed|determined|stated|specified|verified|examined)|to be \w+)( .*)?|n ?[dk]|[89]?99+|[89]8+"
)


def outcome_labels(column: Column, ignore: Iterable[str] = ()) -> Labels:
    return column.labels((*NO_OUTCOME, *map(key_of, ignore)))


def undecided(labels: Sequence[str]) -> tuple[str, ...]:
    """Those that say that nobody knows, such as pending or 999. Such a case is not healthy."""
    found = [
        name for name in labels if side_of(name) is None and _UNDECIDED.fullmatch(" ".join(words_of(name)))
    ]
    rest = {*labels} - {*found, "9", "-9"}
    if len(rest) == 2 and (rest <= {"0", "1", "2"} or not any(map(str.isdigit, rest))):
        found += {"9", "-9"} & {*labels}
    return tuple(found) if len(found) < len(labels) else ()


def decided(column: Column) -> list[str]:
    names = outcome_labels(column).names
    return [name for name in names if name not in undecided(names)]


def side_of(label: str) -> bool | None:
    """True if the words mean disease, False if they mean its absence, and None if they do not say."""
    words = set(words_of(label))
    if not words & (_DISEASE | _HEALTH):
        return None
    negated = bool(words & _NEGATIONS)
    if words & _HEALTH:
        return None if negated and "without" not in words else False
    return not negated


def disease_among(labels: Sequence[str], heading: str | None = None) -> str | None:
    """The disease, if there are two labels and their words settle it. Give an outcome column's heading."""
    if len(labels) != 2:
        return None
    pairs = _PAIRS if heading is None else _PAIRS | _WEAK_PAIRS | (_ANSWERS if side_of(heading) else {})
    for one, other in (labels, labels[::-1]):
        # Beside a label that does not say, "stable disease" or "phyllodes tumour" may be the lesser evil.
        is_plain = side_of(other) is False or (side_of(other) is None and {*words_of(one)} <= _DISEASE)
        if (side_of(one) and is_plain) or key_of(other) in pairs.get(key_of(one), ()):
            return one
    return None


def find_outcome(table: Table, taken: Iterable[str] = (), by_place: bool = True) -> str | None:
    """By its heading or its labels; failing that, a column of two values that is last, alone or first.

    None if two columns have a claim and the headings do not settle it, as with two readers' calls.
    """
    few = [each for each in table.columns if each.name not in taken and each.has_few_values]
    labels = {column.name: decided(column) for column in few}
    if ranks := {name: rank for name in labels if any(rank := _rank(name, labels[name]))}:
        best, *rivals = sorted(ranks, key=ranks.__getitem__, reverse=True)
        is_clear = not rivals or (any(ranks[best][:2]) and ranks[best] > ranks[rivals[0]])
        return best if is_clear else None
    pairs = [name for name in labels if len(labels[name]) == 2] if by_place else []
    likely = (table.columns[-1].name, *(pairs if len(pairs) == 1 else ()), table.columns[0].name)
    return next((name for name in likely if name in pairs), None)


def _rank(heading: str, labels: Sequence[str]) -> tuple[bool, int, bool, bool]:
    """Whether heading and labels agree, how plain the heading is, and whether either alone suggests it."""
    words = [word for word in words_of(heading) if word not in ("is", "has", "final")]
    whole = " ".join(words)
    named = len(_HEADINGS) - _HEADINGS.index(whole) if whole in _HEADINGS else 0
    hinted = len(labels) == 2 and (whole in _DISEASE or whole in _WEAK_HEADINGS)
    mentioned = hinted or (len(labels) == 2 and not _MENTIONS.isdisjoint(words))
    worded = bool(disease_among(labels, heading if whole in _DISEASE else None))
    worded |= {True, False} <= set(map(side_of, labels))
    return worded and (named > 0 or mentioned), named, worded, mentioned


def chosen_labels(column: Column, counts: dict[str, int], wanted: Sequence[str]) -> tuple[str, ...]:
    """The labels as the column spells them. Commas are ignored: they split a list on the command line."""
    known = {key_of(without_commas(label)): label for label in counts}
    if (whole := key_of(" ".join(wanted))) in known and not all(key_of(each) in known for each in wanted):
        return (known[whole],)
    keys = {key_of(without_commas(label.strip("'\""))): label for label in wanted}
    for key, label in keys.items():
        if key not in known:
            raise InputError(
                f"{quoted(column.name)} has no label {quoted(label)}. Its labels are {listing(counts)}."
            )
    return tuple(label for key, label in known.items() if key in keys)


def without_commas(label: str) -> str:
    return " ".join(label.replace(",", " ").split())


def listing(counts: dict[str, int]) -> str:
    return some((f"{quoted(label)} ({count:,})" for label, count in counts.items()), 12)
