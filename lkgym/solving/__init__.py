"""Solving one instance, and trying out a user's solver."""

DEFAULT_BUDGET = 10.0
