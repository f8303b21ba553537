# @package _global_
scale: full
seeds: 10
study:
  phases: 8
  train_seeds: 3
