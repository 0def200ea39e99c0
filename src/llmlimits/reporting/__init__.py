"""Draws a report: plots, and one page that holds them."""
