# Designed with method=cluster and seed=0, from 31 trials of 0.003 s on training instances. The ranges:
#   temperature: 1000.0
#   alpha: 0.9
#   tabu_length: 5 to 7
#   limit: 0.01
version: 1
problem: qap
sharing: current
agent: {name: learning_automata, slices: 1000}
members:
  cluster_1: {solver: sa_ts, temperature: 1000.0, alpha: 0.9, tabu_length: 6, limit: 0.01}
  cluster_2: {solver: sa_ts, temperature: 1000.0, alpha: 0.9, tabu_length: 7, limit: 0.01}
