# @package _global_
scale: smoke
slices: 50
budget: 0.002
study:
  growth: 0.00001
  splits:
    TSPLIB:
      train: [tsp-tiny-000]
      test: [tsp-tiny-001, tsp-tiny-002]
  design:
    replicates: 2
    trials: 116
