"""Stable-Baselines3 agents. Only training and users' own models import torch: saved ones play in NumPy."""
