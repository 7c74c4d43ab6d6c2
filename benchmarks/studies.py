"""Rewrites the tables in docs/studies.md from the results that ship. It fits nothing.

python -m benchmarks.studies
"""

import re
from functools import singledispatch

import pandas as pd

from mammobench.core.analysis.compare.headline import conditions, describe
from mammobench.core.storage import PACKAGE
from mammobench.core.studies import figures, ranking, verdicts
from mammobench.core.studies.catalogue import STUDIES
from mammobench.core.studies.shipped import shipped
from mammobench.core.studies.spec import PRACTICES, Study

PAGE = PACKAGE / "docs" / "studies.md"


def markdown(table: pd.DataFrame) -> str:
    rows = [list(table), ["---"] * table.shape[1], *table.astype(str).to_numpy().tolist()]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


@singledispatch
def tables(study: Study) -> list[str]:
    raise NotImplementedError


@tables.register
def on_table(study: verdicts.TableStudy) -> list[str]:
    results = {each: {part: shipped(study, part, each) for part in study.parts} for each in PRACTICES}
    found = {each: study.beside(results[each]) for each in PRACTICES}
    origin = results["published"][study.parts[0]].origin
    versions = ", ".join(f"{name} {version}" for name, version in origin["versions"].items())
    blocks = [f"Computed on {origin['date']} ({origin['machine']}) with {versions}."]
    for practice, label in PRACTICES.items():
        said = verdicts.summary(found[practice])
        blocks.append(f"**{label}.** {study.protocol[practice]} {said.answer} {said.lead}")
    for table in study.tables:
        paper, today = (verdicts.readable(found[each][table]) for each in PRACTICES)
        columns = paper[["Row", "Measure", "Published"]].assign(
            **{"Rerun as published": _cell(paper), "Verdict": paper["Verdict"]},
            **{"Rerun with today's practice": _cell(today), "Verdict today": today["Verdict"]},
        )
        blocks += [f"### {table.name}: {table.title}", table.remark, markdown(columns)]
    paper, today = (figures.claim_table(study.figures, results[each]) for each in PRACTICES)
    claims = pd.DataFrame(
        {
            "Published claim": paper["published_claim"],
            "Rerun as published": _judged(paper),
            "Rerun with today's practice": _judged(today),
        }
    )
    return [*blocks, "### Claims", markdown(claims)]


def _cell(rows: pd.DataFrame) -> pd.Series:
    return rows["Our mean"] + " (" + rows["Our range"] + ")"


def _judged(claims: pd.DataFrame) -> pd.Series:
    return "**" + claims["verdict"] + ".** " + claims["rerun"]


@tables.register
def on_rois(study: ranking.RoiStudy) -> list[str]:
    blocks = [f"**{label}.** {study.protocol[practice]}" for practice, label in PRACTICES.items()]
    for table in study.tables:
        runs = table.shipped()
        found = ranking.beside(table, runs, "today")
        blocks.append(f"### {table.name}: {table.task}")
        for results in runs:
            said, origin = ranking.summary(found), results.origin
            blocks.append(
                f"Our ROIs are {', '.join([describe(results.cohort), *conditions(results)])}. The baseline "
                f"is {found['rerun_baseline'].max():.1%}, and the paper's {table.baseline:.1%}. Computed on "
                f"{origin['date']} ({origin['machine']}). {said.answer} {said.lead}"
            )
        shown = ranking.readable(found)
        blocks.append(
            markdown(shown if runs else shown.filter(regex="Method|Published").head(len(table.rows)))
        )
    return blocks


def section(study: Study) -> str:
    errata = "\n".join(f"- {each}" for each in study.errata)
    return "\n\n".join(
        filter(None, [study.source, *tables(study), "### Gaps and errors in the paper", errata])
    )


def main() -> None:
    def filled(found: re.Match[str]) -> str:
        return f"<!-- {found[1]} -->\n{section(STUDIES[found[1]])}\n<!-- end -->"

    text = re.sub(r"<!-- ([a-z-]+) -->\n.*?<!-- end -->", filled, PAGE.read_text("utf-8"), flags=re.DOTALL)
    PAGE.write_text(text, "utf-8")


if __name__ == "__main__":
    main()
