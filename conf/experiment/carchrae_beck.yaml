# @package _global_
# Tables 1 to 4 of Carchrae and Beck (2005).
problem: jsp
portfolio: balanced # whose speeds suit this budget
train_instances: paper-train
instances: paper-test
budget: 5
seeds: 1
agents: [] # any of your own, to run beside the paper's
study:
  name: carchrae_beck
  leap: 0.0 # for each member that has this parameter. The paper's tree searches have no leaps.
  train_per_kind: 15 # the first so many instances of each kind; null takes all
  test_per_kind: 22
