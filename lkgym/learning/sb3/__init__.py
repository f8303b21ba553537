"""Training by Stable-Baselines3's algorithms."""
