"""The classical estimators that scikit-learn lacks."""
