# @package _global_
# For a cluster. What it changes is in experiment_scale/<experiment>_full.yaml.
