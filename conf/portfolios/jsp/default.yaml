# The tabu walks find a good region, and the other members find the best schedules in one.
version: 1
problem: jsp
sharing: best
agent:
  name: schedule
  slices: 64
  phases: [{tabu: 1}, {tabu: 1}, {lns: 1}, {memetic: 1}, {memetic: 1}, {memetic: 1}, {memetic: 1}, {lns: 1}]
members:
  tabu: {solver: tabu, tenure: 7}
  wide: {solver: tabu, tenure: 14}
  memetic: {solver: memetic}
  lns: {solver: lns}
