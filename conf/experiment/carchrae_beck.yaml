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
scales:
  smoke:
    train_instances: [jsp-mc-train-000, jsp-rand-train-000, jsp-jc-train-000]
    instances: [jsp-mc-test-000, jsp-rand-test-000, jsp-jc-test-000]
    budget: 0.01
    seeds: 1
  full: {budget: 1200, seeds: 10}
