"""From indexed films to a stored collection and its ROI set."""
