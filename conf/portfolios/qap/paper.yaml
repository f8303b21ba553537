# Five points in the DOE ranges of Gunawan, Lau and Mısır (2016), Table 1.
version: 1
problem: qap
sharing: search
agent: {name: learning_automata, slices: 1000}
members:
  group1_hot: {solver: sa_ts, temperature: 6378, alpha: 0.945, tabu_length: 5, limit: 0.01}
  group1_cool: {solver: sa_ts, temperature: 4378, alpha: 0.935, tabu_length: 5, limit: 0.01}
  group2: {solver: sa_ts, temperature: 5238, alpha: 0.94, tabu_length: 6, limit: 0.1}
  group3_slow: {solver: sa_ts, temperature: 6000, alpha: 0.95, tabu_length: 6, limit: 0.1}
  group3_fast: {solver: sa_ts, temperature: 4000, alpha: 0.9, tabu_length: 6, limit: 0.1}
