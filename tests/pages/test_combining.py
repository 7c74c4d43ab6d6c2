"""The group "Combine and judge", on live data and on the saved masses."""

SAVED = "Saved: CBIS-DDSM masses"


def test_a_table_gets_an_ensemble_and_its_added_value(open_page):
    few = {"reducers": "No reducer", "classifiers": ["LDA", "Naive Bayes"]}
    page = open_page("compare", **few, ensemble="true", add="mean radius")
    assert "The other features add to mean radius: the AUC goes from 0.9" in page.text
    assert "The 29 predictors" in page.text
    methods = [name.replace("\\", "") for name in page.app.table[0].value["Method"]]
    assert sorted(methods) == ["Ensemble of 2", "LDA", "Naive Bayes"]


def test_the_saved_masses_switch_between_image_and_breast(open_page):
    page = open_page("compare", dataset=SAVED)
    assert "of 784 malignant images" in page.text
    assert "The images add to BI-RADS" in page.text
    page.app.selectbox(key="unit").select("breast")
    assert "malignant breasts" in page.settle().text
    assert "malignant breasts" in open_page("inspect_method", dataset=SAVED, unit="breast").answer
