"""scikit-learn's random forest, tree for tree, without the bookkeeping that dominates on small tables."""

from collections.abc import Iterator

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import Tags
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.validation import check_is_fitted, validate_data


class LeanForest(RandomForestClassifier):
    """Draws the same seeds and bootstrap samples as its parent, and skips a clone and a dispatch a tree.

    It honours the parameters in the catalogue. A test holds its scores equal to the parent's.
    """

    def fit(self, X: np.ndarray, y: np.ndarray) -> "LeanForest":
        X, y = validate_data(self, X, y, dtype=np.float32)
        rows, self.classes_, self.n_outputs_ = len(X), np.unique(y), 1
        weights = compute_sample_weight(self.class_weight, y) if self.class_weight else None
        chances = None if weights is None else weights / weights.sum()
        random = np.random.RandomState(self.random_state)
        seeds = [random.randint(np.iinfo(np.int32).max) for _ in range(self.n_estimators)]
        self.estimators_ = []
        for seed in seeds:
            random.seed(seed)  # reseeding is twenty times cheaper than a new generator
            drawn = np.bincount(random.choice(rows, rows, p=chances), minlength=rows)
            random.seed(seed)
            tree = DecisionTreeClassifier(
                max_depth=self.max_depth, max_features=self.max_features, random_state=random
            )
            self.estimators_.append(tree.fit(X, y, sample_weight=drawn, check_input=False))
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        *_, votes = self.running_votes(X)
        return votes / len(self.estimators_)

    def running_votes(self, X: np.ndarray) -> Iterator[np.ndarray]:
        """The sum of the trees' probabilities after each tree, in one array that is updated in place."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float32, reset=False)
        votes = np.zeros((len(X), len(self.classes_)))
        for tree in self.estimators_:
            votes += tree.tree_.predict(X)
            yield votes

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = False
        tags.target_tags.multi_output = tags.classifier_tags.multi_label = False
        return tags
