"""Tries shortcuts on a dataset folder, to show which cells can be passed without the work."""
