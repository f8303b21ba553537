# @package _global_
# What control can gain on a portfolio. Every single member runs beside these agents.
agents: [simple_random, nl_double, schedule]
study:
  name: headroom
  phases: 4 # of the look-ahead
  train_seeds: 1 # for choosing the best single member
  episodes: null # that `schedule` trains for; null leaves it its own default
scales:
  smoke: {instances: tiny, train_instances: train, budget: 0.002, seeds: 1, study: {phases: 2, episodes: 16}}
  full: {seeds: 10, study: {phases: 8, train_seeds: 3}}
