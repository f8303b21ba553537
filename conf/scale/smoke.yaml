# @package _global_
# A check in seconds. What it changes is in experiment_scale/<experiment>_smoke.yaml.
