# Designed with method=cluster and seed=0, from 64 trials of 0.25 s on training instances. The ranges:
#   heat: 790.0 to 3550.0
#   rate: 0.01585 to 0.631 (log)
#   depth: 8
#   kick: swap
version: 1
problem: pit
sharing: current
agent: {name: learning_automata, slices: 1000}
members:
  cluster_1: {solver: digger, heat: 2127.0, rate: 0.0613, depth: 8, kick: swap}
  cluster_2: {solver: digger, heat: 3271.0, rate: 0.1404, depth: 8, kick: swap}
  cluster_3: {solver: digger, heat: 1650.0, rate: 0.01926, depth: 8, kick: swap}
  cluster_4: {solver: digger, heat: 1151.0, rate: 0.5199, depth: 8, kick: swap}
