"""Asks a model, and keeps its replies."""
