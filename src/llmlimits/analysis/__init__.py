"""Turns verdicts into figures: breaking points, paired differences, accuracy by position."""
