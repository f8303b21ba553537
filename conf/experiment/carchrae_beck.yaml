# @package _global_
# Tables 1 to 4 of Carchrae and Beck (2005).
problem: jsp
portfolio: paper
train_instances: paper-train
instances: paper-test
budget: 0.2
seeds: 2
agents: [] # any of your own, to run beside the paper's
study:
  name: carchrae_beck
  leap: 0.0 # for each member that has this parameter. The paper's tree searches have no leaps.
