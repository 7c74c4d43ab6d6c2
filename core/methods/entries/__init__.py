"""The catalogue's entries. Importing them loads no estimator."""
