"""Users' own estimators: their scores, their keys, their failures and their words."""

import io
import sys
from types import ModuleType

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from mammobench.core.analysis.compare.leaderboard import leaderboard
from mammobench.core.data.wisconsin import wdbc
from mammobench.core.engine import saved
from mammobench.core.engine.experiment import Experiment, with_methods
from mammobench.core.engine.settings import Settings
from mammobench.core.errors import InputError
from mammobench.core.methods.adopting import names_of, read_methods
from mammobench.core.methods.catalogue import DEFAULT_CLASSIFIERS
from mammobench.core.report.methods import paragraphs
from tests.engine.examples import CELL, cell, expected_scores


def own(role="classifier", **estimators):
    return names_of(estimators, role)


def key_of(estimator):
    return own(mine=estimator)[0].recipe.key


def on_workers(manager, classifiers):
    settings = Settings.of(classifiers=classifiers, reducers="none", folds=2, scale=False)
    job = manager.submit(manager.plan(Experiment(wdbc(), settings)))
    return manager.results(job), job.fitted_classifiers


def scores_of(outcome):
    return np.concatenate([fit.scores for fit in outcome.fits])


def test_a_notebooks_class_is_refitted_when_it_changes_and_only_then(manager):
    notebook = cell(CELL)
    first, fitted = on_workers(manager, own(mine=notebook["Mine"]()))
    assert fitted == 2
    np.testing.assert_array_equal(scores_of(first.outcomes[0]), expected_scores(notebook["Mine"](), first))
    assert on_workers(manager, own(mine=cell("\n\n" + CELL)["Mine"]()))[1] == 0
    for edit in ("POWER = 2", "def squash(x):\n    return x / (2 + x)", "del Mine.weigh"):
        exec(edit, notebook)
        results, fitted = on_workers(manager, own(mine=notebook["Mine"]()))
        assert fitted == 2
        np.testing.assert_array_equal(
            scores_of(results.outcomes[0]), expected_scores(notebook["Mine"](), results)
        )
    assert on_workers(manager, own(mine=notebook["Mine"](column=3)))[1] == 2


def test_a_helper_module_counts_as_it_is_loaded_and_travels_so(manager, monkeypatch):
    monkeypatch.setitem(sys.modules, "lab_helpers", helpers := ModuleType("lab_helpers"))
    mine = cell("import lab_helpers\n" + CELL.replace("squash(X", "lab_helpers.squash(X"))["Mine"]()
    for shift in (3, 4):
        exec(f"import functools\n@functools.cache\ndef shift(): return {shift}", vars(helpers))
        exec("def squash(x): return x / (shift() + x)", vars(helpers))
        results, fitted = on_workers(manager, own(mine=mine))
        assert fitted == 2
        np.testing.assert_array_equal(scores_of(results.outcomes[0]), expected_scores(mine, results))


def test_a_library_function_is_not_looked_for_in_the_users_module(monkeypatch):
    """`pickle` takes a ufunc with no module from the first that holds it."""
    monkeypatch.setitem(sys.modules, "lab", lab := ModuleType("lab"))
    exec(CELL + "from scipy.special import expit as squash, expit", vars(lab))
    for name, module in list(sys.modules.items()):
        if name != "lab" and "expit" in getattr(module, "__dict__", ()):
            sys.modules[name] = sys.modules.pop(name)  # so that it comes after the user's
    packed = own(mine=lab.Mine())[0].recipe.packed
    monkeypatch.delitem(sys.modules, "lab")
    assert packed.opened().predict_proba.__globals__["squash"] is lab.expit


def test_the_methods_text_gives_only_the_parameters_that_are_set():
    steps = make_pipeline(StandardScaler(with_mean=False), SVC(C=3, kernel=lambda a, b: a @ b.T))
    assert own(mine=steps)[0].recipe.written == (
        "Pipeline(steps=[('standardscaler', StandardScaler(with_mean=False)), "
        "('svc', SVC(C=3, kernel=<lambda>))])"
    )


@pytest.mark.parametrize("body", ["1 / 0", "sys.exit(3)"])
def test_one_that_raises_fails_only_its_own_row(manager, body):
    broken = cell(f"import sys\n{CELL}\nclass Broken(Mine):\n    def fit(self, X, y): {body}")["Broken"]()
    results, _ = on_workers(manager, own(broken=broken, bad=SVC(C=-1), lda="lda"))
    assert [each.status for each in results.outcomes] == ["failed", "failed", "ok"]
    assert results.outcomes[0].note.startswith("broken failed: ")
    assert "'C' parameter of SVC" in results.outcomes[1].note


@pytest.mark.parametrize(
    ("source", "before", "after"),
    [
        ("def squash(x, by={}): return x / (by + x)", "1", "2"),
        ("squash = (lambda by: lambda x: x / (by + x))({})", "1", "2"),
        ("import functools\nsquash = functools.partial(np.multiply, {})", "0.1", "0.2"),
        ("POWER = np.r_[np.zeros(5000), {}, np.zeros(5000)]", "1", "2"),
        ("import pandas as pd\nPOWER = pd.DataFrame({{'a': ['x', {!r}]}})", "y", "z"),
        ("Base.weigh = property(lambda self: {})", "1", "2"),
        ("Mine.weigh = staticmethod(lambda: [POWER + {} for _ in 'a'])", "1", "2"),
        ("import dataclasses\n@dataclasses.dataclass\nclass C:\n    a: int = {}\nPOWER = C()", "1", "2"),
        ("import enum\nPOWER = enum.Enum('Mode', 'a b').{}", "a", "b"),
        ("def squash(x): return other(x)\ndef other(x): return squash(x) if x < {} else x", "1", "2"),
        ("squash = np.{}", "tanh", "sin"),
        ("POWER = {{'a', {!r}}}", "b", "c"),
    ],
)
def test_the_key_covers_whatever_the_code_reaches(source, before, after):
    keys = [key_of(cell(f"{CELL}\n{source.format(each)}")["Mine"]()) for each in (before, before, after)]
    assert keys[0] == keys[1] != keys[2]


def test_code_that_keeps_a_log_is_cached():
    mine = cell(f"{CELL}\ndef squash(x): print(len(x), file=open('log', 'a'))")["Mine"]()
    assert key_of(mine) == key_of(mine)


@pytest.mark.parametrize(
    "reach", ["np.loadtxt('weights.txt')", "list(open('weights.txt'))", "eval('POWER')", "__import__('os')"]
)
def test_code_that_reaches_out_of_sight_is_never_cached(reach, run_here):
    mine = cell(f"{CELL}\ndef squash(x): return x / (1 + x) if len(x) else {reach}")["Mine"]()
    assert key_of(mine) != key_of(mine)
    assert "afresh" in run_here(wdbc(), classifiers=own(mine=mine), reducers="none").outcomes[0].note


def test_what_was_learned_before_and_the_number_of_jobs_do_not_count():
    data = wdbc()
    fitted = RandomForestClassifier(3, warm_start=True, n_jobs=2).fit(data.features, data.truth)
    assert key_of(fitted) == key_of(RandomForestClassifier(3, warm_start=True, n_jobs=-1))
    assert (fitted.n_jobs, fitted.random_state, len(fitted.estimators_)) == (2, None, 3)


def test_a_pipeline_and_a_transformer_are_seeded_and_change_no_other_row(run_here):
    forest = make_pipeline(StandardScaler(copy=False), RandomForestClassifier(5))
    results = run_here(
        wdbc(),
        reducers=own("reducer", few=PCA(3)),
        classifiers=own(mine=forest, same=forest),
        seed=7,
        folds=2,
    )
    plain = make_pipeline(
        StandardScaler(), PCA(3), StandardScaler(), RandomForestClassifier(5, random_state=7)
    )
    for outcome in results.outcomes:
        np.testing.assert_allclose(scores_of(outcome), expected_scores(plain, results))


def test_its_own_predict_makes_the_calls(run_here):
    wary = FixedThresholdClassifier(LogisticRegression(), threshold=0.05)
    results = run_here(wdbc(), reducers="none", classifiers=own(wary=wary), folds=2)
    (splits,), (outcome,), data = results.splits.values(), results.outcomes, wdbc()
    folds = [(split.train, split.test) for split in splits]
    calls = cross_val_predict(make_pipeline(StandardScaler(), wary), data.features, data.truth, cv=folds)
    for split, fit in zip(splits, outcome.fits, strict=True):
        np.testing.assert_array_equal(fit.predicted, calls[split.test])
    assert "usual threshold" in outcome.note


def test_it_is_tuned_as_a_grid_search_is_and_opens_without_its_code(run_here):
    data, tree, depths = wdbc(), DecisionTreeClassifier(random_state=0), [1, None, 3]
    asked = {"classifiers": own(my_tree=tree), "params": {"my_tree.max_depth": depths}, "tune": True}
    asked |= {"reducers": "none", "scale": False, "folds": 2, "metric": "accuracy"}
    results, experiment = run_here(data, **asked), Experiment(data, Settings.of(**asked))
    (splits,), (inner,) = experiment.splits.values(), experiment.inner_splits.values()
    for split, folds, fit in zip(splits, inner, results.outcomes[0].fits, strict=True):
        search = GridSearchCV(tree, {"max_depth": depths}, cv=[(f.train, f.test) for f in folds], refit=False)
        best = search.fit(data.features, data.truth).best_params_
        assert str(fit.chosen["my_tree.max_depth"]) == str(best["max_depth"])
        refitted = DecisionTreeClassifier(random_state=0, **best).fit(
            data.features[split.train], data.truth[split.train]
        )
        np.testing.assert_array_equal(fit.scores, refitted.predict_proba(data.features[split.test])[:, 1])

    opened = saved.read(io.BytesIO(saved.to_bytes(results)))
    assert opened.settings.classifiers[0].recipe.packed is None
    assert leaderboard(opened).equals(leaderboard(results))
    text = " ".join(paragraphs(opened, "accuracy", opened.origin))
    assert "“my_tree” was our own classifier, DecisionTreeClassifier(random_state=0)." in text
    assert "my_tree (max_depth = 1, None or 3)" in text
    assert "--methods methods.py" in opened.origin["command"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"lda": SVC()}, "'my-lda'"),
        ({"reference": SVC()}, "'my-reference'"),
        ({"v1.2": SVC()}, "cannot name a method"),
        ({"mine": SVC}, r"SVC\(\)"),
        ({"mine": print}, "no scikit-learn estimator"),
        ({"mine": PCA()}, "among the reducers"),
        ({"mine": LinearRegression()}, "regressor"),
        ({"mine": "lda"}, "keeps its name"),
        ([SVC(), SVC(C=2)], "Two classifiers"),
    ],
)
def test_what_cannot_join_is_refused_with_the_fix(given, message):
    with pytest.raises(InputError, match=message):
        names_of(given, "classifier")


def test_a_methods_file_joins_the_usual_methods_or_is_chosen_from(tmp_path, monkeypatch, run_here):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (file := tmp_path / "ours.py").write_text(
        CELL + "classifiers = {'LDA': Mine()}\nspaces = {'LDA.column': [1, 27]}"
    )
    offered = read_methods(file)
    assert with_methods(Settings(), offered, "table").classifiers == (*DEFAULT_CLASSIFIERS["table"], "LDA")
    chosen = with_methods(
        Settings.of(classifiers=["LDA", "lda"], reducers="none", folds=2, tune=True), offered, "table"
    )
    results = run_here(wdbc(), **chosen.but(scale=False, metric="auc").keywords())
    assert [fit.chosen for fit in results.outcomes[0].fits] == [{"LDA.column": 27}] * 2
    assert {"LDA", "LDA (own)"} < set(leaderboard(results)["method"])
    file.write_text("\nclassifiers = {'mine': Missing()}")
    with pytest.raises(InputError, match=r"ours\.py failed, at line 2: NameError"):
        read_methods(file)
