version: 1
problem: jsp
sharing: best
agent:
  name: schedule
  slices: 64
  phases: [{tabu: 1}, {tabu: 1}, {lns: 1}, {memetic: 1}, {memetic: 1}, {memetic: 1}, {memetic: 1}, {lns: 1}]
members:
  tabu: {solver: tabu, tenure: 7} # one walk, on any shop
  wide: {solver: tabu, tenure: 14} # shops that are large for the budget
  memetic: {solver: memetic} # shops that are small for it
  lns: {solver: lns} # what the others have found
