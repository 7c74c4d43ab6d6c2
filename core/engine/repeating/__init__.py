"""Repeating a comparison elsewhere: as a plain script, or from a config file."""
