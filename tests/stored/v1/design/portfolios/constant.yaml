# Designed with method=constant and seed=0, from 31 trials of 0.003 s on training instances. The ranges:
#   temperature: 1000.0
#   alpha: 0.9
#   tabu_length: 5 to 7
#   limit: 0.01
version: 1
problem: qap
sharing: current
agent: {name: learning_automata, slices: 1000}
members:
  constant_1: {solver: sa_ts, temperature: 1000.0, alpha: 0.9, tabu_length: 5, limit: 0.01}
  constant_2: {solver: sa_ts, temperature: 1000.0, alpha: 0.9, tabu_length: 6, limit: 0.01}
  constant_3: {solver: sa_ts, temperature: 1000.0, alpha: 0.9, tabu_length: 7, limit: 0.01}
