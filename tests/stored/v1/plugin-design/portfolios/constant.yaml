# Designed with method=constant and seed=0, from 64 trials of 0.25 s on training instances. The ranges:
#   heat: 790.0 to 3550.0
#   rate: 0.01585 to 0.631 (log)
#   depth: 8
#   kick: swap
version: 1
problem: pit
sharing: current
agent: {name: learning_automata, slices: 1000}
members:
  constant_1: {solver: digger, heat: 790.0, rate: 0.01585, depth: 8, kick: swap}
  constant_2: {solver: digger, heat: 790.0, rate: 0.03981, depth: 8, kick: swap}
  constant_3: {solver: digger, heat: 790.0, rate: 0.1, depth: 8, kick: swap}
  constant_4: {solver: digger, heat: 790.0, rate: 0.2512, depth: 8, kick: swap}
  constant_5: {solver: digger, heat: 790.0, rate: 0.631, depth: 8, kick: swap}
  constant_6: {solver: digger, heat: 1480.0, rate: 0.01585, depth: 8, kick: swap}
  constant_7: {solver: digger, heat: 1480.0, rate: 0.03981, depth: 8, kick: swap}
  constant_8: {solver: digger, heat: 1480.0, rate: 0.1, depth: 8, kick: swap}
  constant_9: {solver: digger, heat: 1480.0, rate: 0.2512, depth: 8, kick: swap}
  constant_10: {solver: digger, heat: 1480.0, rate: 0.631, depth: 8, kick: swap}
  constant_11: {solver: digger, heat: 2170.0, rate: 0.01585, depth: 8, kick: swap}
  constant_12: {solver: digger, heat: 2170.0, rate: 0.03981, depth: 8, kick: swap}
  constant_13: {solver: digger, heat: 2170.0, rate: 0.1, depth: 8, kick: swap}
  constant_14: {solver: digger, heat: 2170.0, rate: 0.2512, depth: 8, kick: swap}
  constant_15: {solver: digger, heat: 2170.0, rate: 0.631, depth: 8, kick: swap}
  constant_16: {solver: digger, heat: 2860.0, rate: 0.01585, depth: 8, kick: swap}
  constant_17: {solver: digger, heat: 2860.0, rate: 0.03981, depth: 8, kick: swap}
  constant_18: {solver: digger, heat: 2860.0, rate: 0.1, depth: 8, kick: swap}
  constant_19: {solver: digger, heat: 2860.0, rate: 0.2512, depth: 8, kick: swap}
  constant_20: {solver: digger, heat: 2860.0, rate: 0.631, depth: 8, kick: swap}
  constant_21: {solver: digger, heat: 3550.0, rate: 0.01585, depth: 8, kick: swap}
  constant_22: {solver: digger, heat: 3550.0, rate: 0.03981, depth: 8, kick: swap}
  constant_23: {solver: digger, heat: 3550.0, rate: 0.1, depth: 8, kick: swap}
  constant_24: {solver: digger, heat: 3550.0, rate: 0.2512, depth: 8, kick: swap}
  constant_25: {solver: digger, heat: 3550.0, rate: 0.631, depth: 8, kick: swap}
