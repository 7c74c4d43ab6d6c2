"""The leaderboard as LaTeX tables in the booktabs style, one for each protocol."""

import re
from unicodedata import normalize

import pandas as pd

from mammobench.core.analysis.compare.across import Across
from mammobench.core.analysis.compare.across_words import (
    datasets_in_words,
    friedman_in_words,
    side_by_side,
    table_caption,
)
from mammobench.core.analysis.compare.headline import predictors
from mammobench.core.analysis.compare.second_file import require_outcomes
from mammobench.core.analysis.compare.verdict import PROMISE
from mammobench.core.engine.results import Results
from mammobench.core.stats.metrics import shown_with
from mammobench.core.words import plural

from .table import Cell, PrintedRow, caption, headings, ranked_rows

_PACKAGES = r"% Needs \usepackage{array,booktabs,longtable}"
PAGE_ROWS = 24  # a float cannot break, so a longer table is a longtable
_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho varsigma sigma tau "
    "upsilon varphi chi psi omega"
)
_GREEK_CAPITALS = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
_ESCAPES = str.maketrans(
    {mark: f"\\{mark}" for mark in "#$%&_{}"}
    | {mark: f"{{{mark}}}" for mark in "[]*"}  # after \\, these would be its arguments
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': "''"}
    | {"–": "--", "“": "``", "”": "''", "`": r"\textasciigrave{}", "−": "$-$"}
    # pdfLaTeX stops at these, and biomarkers' names are full of them.
    | {
        mark: f"$\\{name}$"
        for mark, name in zip("≤≥≈≠∞★", ("le", "ge", "approx", "ne", "infty", "star"), strict=True)
    }
    | {mark: f"$\\{name}$" for mark, name in zip("αβγδεζηθικλμνξπρςστυφχψω", _GREEK.split(), strict=True)}
    | {mark: f"$\\{name}$" for mark, name in zip("ΓΔΘΛΞΠΣΥΦΨΩ", _GREEK_CAPITALS.split(), strict=True)}
    | dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True))
)
_OPENING_QUOTE = re.compile(r"(?<![^\s(])'(?=[^\s'])")
_LIGATURE = re.compile(r"([-,'])(?=\1)")


def escape(text: str) -> str:
    printable = "".join(each if each.isprintable() else " " for each in normalize("NFC", text))
    pieces = _LIGATURE.sub("\\1\n", printable).translate(_ESCAPES)
    return _OPENING_QUOTE.sub("`", pieces.replace("\n", "{}"))


def to_latex(results: Results, table: pd.DataFrame, metric: str) -> str:
    """`table` is the leaderboard of `results` by `metric`."""
    require_outcomes(results.cohort, "The LaTeX table")
    parts = [_PACKAGES]
    for protocol in results.splits:
        part = table[table["protocol"] == protocol.label]
        rows, words = ranked_rows(part, metric), caption(results, protocol, metric)
        if any(row.best for row in rows):
            words += f" Those in bold could be the best: {PROMISE}."
        if absent := int((part["status"] != "ok").sum()):
            words += f" Not shown: {plural(absent, 'combination')} without a result."
        parts.append(
            _table(rows, headings(shown_with(metric)), escape(f"{words} {predictors(results, 12)}".strip()))
        )
    return "\n".join(parts) + "\n"


def across_to_latex(found: Across) -> str:
    """The method x dataset table. The datasets are numbered, since their names would not fit as headings."""
    wide = side_by_side(found).drop(columns="Never behind")
    safe = {*found.ranks.loc[found.ranks["never_behind"], "method"]}
    rows = [
        PrintedRow(str(method), [Cell(text, "") for text in texts], tied=method in safe)
        for method, *texts in wide.itertuples()
    ]
    numbers = [f"({number + 1})" for number in range(len(found.results))]
    key = (f"{number} {line}" for number, line in zip(numbers, datasets_in_words(found), strict=True))
    words = [
        table_caption(found),
        "Methods in bold are never shown to be behind.",
        *key,
        friedman_in_words(found),
    ]
    return f"{_PACKAGES}\n{_table(rows, [*numbers, 'Mean rank'], escape(' '.join(words)))}\n"


def _table(rows: list[PrintedRow], names: list[str], words: str) -> str:
    # A fifth metric would pass an article's margin, so each interval then goes under its value.
    is_roomy = len(names) <= 4 or not any(cell.interval for row in rows for cell in row.cells)
    column = "c" if is_roomy else r">{\centering\arraybackslash}p{0.14\linewidth}"
    columns = r"{@{}>{\raggedright\arraybackslash}p{0.2\linewidth}" + column * len(names) + "@{}}"
    size = r"\footnotesize\setlength{\tabcolsep}{3pt}"
    head = [r"\toprule", " & ".join(["Method", *map(escape, names)]) + r" \\", r"\midrule"]
    body = [_line(rows[0]), r"\midrule", *map(_line, rows[1:]), r"\bottomrule"]
    if len(rows) <= PAGE_ROWS:
        start = [
            r"\begin{table}",
            rf"\caption{{{words}}}",
            rf"\centering{size}",
            r"\begin{tabular}" + columns,
        ]
        return "\n".join([*start, *head, *body, r"\end{tabular}", r"\end{table}"])
    start = [f"{{{size}", r"\begin{longtable}" + columns, rf"\caption{{{words}}} \\"]
    return "\n".join([*start, *head, r"\endfirsthead", *head, r"\endhead", *body, r"\end{longtable}}"])


def _line(row: PrintedRow) -> str:
    label = rf"\textbf{{{escape(row.label)}}}" if row.tied else escape(row.label)
    return " & ".join([label, *map(_cell, row.cells)]) + r" \\"


def _cell(cell: Cell) -> str:
    value, interval = (escape(each.replace("-", "−")) for each in (cell.value, cell.interval))
    return rf"{value} {{\scriptsize ({interval})}}" if interval else value
