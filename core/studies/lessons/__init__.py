"""Demonstrations of how comparisons go wrong."""
