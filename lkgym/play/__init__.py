"""Agents playing episodes, here or in worker processes."""
