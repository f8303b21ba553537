# @package _global_
scale: smoke
portfolio: paper # a slowed member could not even set itself up
train_instances: [jsp-mc-train-000, jsp-rand-train-000, jsp-jc-train-000]
instances: [jsp-mc-test-000, jsp-rand-test-000, jsp-jc-test-000]
budget: 0.01
study:
  train_per_kind: null
  test_per_kind: null
