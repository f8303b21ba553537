# Five points in the DOE ranges of Gunawan, Lau and Mısır (2016), Table 4.
version: 1
problem: tsp
sharing: search
agent: {name: learning_automata, slices: 1000}
members:
  bridge_1: {solver: ils, iterations: 600, strength: 1, tolerance: 4, kick: 4}
  bridge_2: {solver: ils, iterations: 500, strength: 2, tolerance: 5, kick: 4}
  bridge_3: {solver: ils, iterations: 400, strength: 3, tolerance: 6, kick: 4}
  swap_1: {solver: ils, iterations: 450, strength: 1, tolerance: 6, kick: 3}
  swap_3: {solver: ils, iterations: 550, strength: 3, tolerance: 4, kick: 3}
