"""Metrics, intervals and tests of held-out scores. Nothing here knows where the scores came from."""
