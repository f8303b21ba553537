# Designed with method=contour and seed=0, from 64 trials of 0.25 s on training instances. The ranges:
#   heat: 790.0 to 3550.0
#   rate: 0.01585 to 0.631 (log)
#   depth: 8
#   kick: swap
version: 1
problem: pit
sharing: current
agent: {name: learning_automata, slices: 1000}
members:
  contour_1: {solver: digger, heat: 2049.0, rate: 0.06764, depth: 8, kick: swap}
  contour_2: {solver: digger, heat: 2322.0, rate: 0.07086, depth: 8, kick: swap}
  contour_3: {solver: digger, heat: 1720.0, rate: 0.1063, depth: 8, kick: swap}
  contour_4: {solver: digger, heat: 1827.0, rate: 0.05707, depth: 8, kick: swap}
  contour_5: {solver: digger, heat: 2101.0, rate: 0.2486, depth: 8, kick: swap}
