"""Turns a request into rows, and rows into a dataset folder."""
