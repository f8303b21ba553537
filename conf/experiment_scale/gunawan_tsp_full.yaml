# @package _global_
scale: full
seeds: 10
budget: 4
study:
  growth: 0.008
  design:
    replicates: 10
    trials: 1000
    run_trials: 1000
