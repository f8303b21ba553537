"""Solving one instance, and trying out a user's solver."""
