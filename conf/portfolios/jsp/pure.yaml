# Two algorithms that are no hybrids, so that switching between them makes one.
version: 1
problem: jsp
sharing: best
agent: rl_double
members:
  tabu: {solver: tabu}
  lns: {solver: lns}
