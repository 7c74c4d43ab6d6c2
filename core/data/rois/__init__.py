"""Regions of interest: from a folder of images to a dataset."""
