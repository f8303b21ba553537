# @package _global_
# What control can gain on a portfolio. Every single member runs beside these agents.
agents: [simple_random, nl_double, schedule]
study:
  name: headroom
  phases: 4 # of the look-ahead
  train_seeds: 1 # for choosing the best single member
  episodes: null # that `schedule` trains for; null leaves it its own default
