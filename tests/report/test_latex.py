import shutil
import subprocess
from dataclasses import replace

import pytest

from mammobench.core.analysis.compare.leaderboard import leaderboard
from mammobench.core.report.latex import PAGE_ROWS, escape, to_latex
from tests.engine.examples import made_up

AWKWARD = "[a] \\input{x} 5% & $b_c^#~ <|> *\n"


@pytest.mark.parametrize(
    ("text", "escaped"),
    [
        ("a--b", "a-{}-b"),
        ("why?`", r"why?\textasciigrave{}"),
        ("TNF-α, Δ", r"TNF-$\alpha$, $\Delta$"),
        ("'it's'", "`it's'"),
        ("e\N{COMBINING ACUTE ACCENT}", "é"),
    ],
)
def test_text_is_no_ligature_and_needs_no_other_font(text, escaped):
    assert escape(text) == escaped


@pytest.mark.skipif(
    not shutil.which("pdflatex"), reason="install pdflatex and booktabs to compile the tables"
)
def test_the_tables_compile_within_the_margins(run_here, tmp_path):
    names = ("TNF-α ≥ 5 µg/m²", "größe ± 1°", "a--b's −1", "x_1", "}{", "ΔΑλος ★")
    dataset = replace(made_up(negative=AWKWARD, label="a_b & c.csv"), feature_names=names)
    many = {"knn.neighbours": list(range(1, PAGE_ROWS + 2))}
    runs = [
        run_here(dataset, reducers="none", classifiers=["logistic", "lda"], folds=2),
        run_here(dataset, reducers="none", classifiers="knn", params=many, folds=2),
    ]
    tables = [
        to_latex(results, leaderboard(results, metric), metric)
        for results, metric in zip(runs, ("mcc", "auc"), strict=True)
    ]
    assert [r"\begin{longtable}" in each for each in tables] == [False, True]
    needs = tables[0].splitlines()[0].removeprefix("% Needs ")
    source = [r"\documentclass{article}", needs, r"\begin{document}", *tables, r"\end{document}"]
    (tmp_path / "paper.tex").write_text("\n".join(source), encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    log = (tmp_path / "paper.log").read_text(errors="replace")
    assert done.returncode == 0, log[-2000:]
    assert [line for line in log.splitlines() if line.startswith(("Overfull", "Missing character"))] == []
    assert (tmp_path / "paper.pdf").stat().st_size
