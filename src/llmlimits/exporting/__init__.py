"""Turns rows into requests for a model."""
