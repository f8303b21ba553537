"""Fitting an agent that learns offline, and saving its model."""
