"""The files that a run reads beside its dataset, and those it can write. Each is a flag and a config key."""

INPUTS = ("external", "predictions", "methods", "backbone")
OUTPUTS = {
    "csv": "a row for each combination",
    "splits": "a row for each combination and split",
    "scores": "a row for each combination and test case",
    "fold_table": "which cases each split trains on and tests",
    "subgroups": "with --by: a row for each combination and subgroup",
    "across": "with several datasets: a row for each method and dataset, with its ranks",
    "importance": "how far each method's AUC falls when a column is shuffled",
    "save": "a comparison that opens without the data; with several datasets, one for each",
    "report": "one HTML file, with figures and methods",
    "latex": "the leaderboard as a LaTeX table",
}
