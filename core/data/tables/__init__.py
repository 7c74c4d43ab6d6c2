"""Tables of measurements: from a file's bytes to a dataset."""
