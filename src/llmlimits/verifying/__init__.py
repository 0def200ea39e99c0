"""Checks that a dataset folder is what its manifest says, and what its seed gives."""
