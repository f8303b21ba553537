# One live search, in which the agent makes the decisions that memetic makes for itself.
version: 1
problem: jsp
sharing: search
agent:
  name: schedule
  phases: [{wide: 1}, {wide: 1}, {tabu: 1}, {tabu: 1}, {tabu: 1}, {narrow: 1}, {polish: 1}, {polish: 1}]
expert: {solver: memetic, cycle: 1, patience: 0.3, polish: 0.3}
members:
  narrow: {solver: steered, tenure: 4}
  tabu: {solver: steered, tenure: 7}
  wide: {solver: steered, tenure: 12}
  polish: {solver: steered, patience: 0.01, polish: 1}
  back: {solver: steered, patience: 4, start: best}
  recombine: {solver: steered, patience: 4, start: child}
  restart: {solver: steered, patience: 4, start: founder}
