# @package _global_
scale: full
portfolio: paper
budget: 1200
seeds: 10
study:
  train_per_kind: null
  test_per_kind: null
