# @package _global_
scale: smoke
instances: tiny
train_instances: train
budget: 0.002
seeds: 1
study:
  phases: 2
  episodes: 16
