# @package _global_
scale: smoke
slices: 50
seeds: 2
budget: 0.001
study:
  growth: 0.0001
  groups: [III]
  splits:
    III:
      train: tiny
      test: [tai15a, tai25a]
  design:
    replicates: 2
    trials: 116
