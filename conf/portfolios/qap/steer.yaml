# One search, and the decisions that `anneal` makes for itself: how hot to be, and when to go back to the best.
version: 1
problem: qap
sharing: search
expert: {solver: anneal, hot: 2.5, cold: 0.02, runs: 16}
agent: # cools again and again
  name: schedule
  phases: [{climb128: 1, climb64: 1, climb32: 1, climb16: 1, climb4: 1}]
members: # the expert's range of rates, in halves; a name counts climbs a sweep for 100 facilities
  climb256: {solver: metropolis, rate: 2.56}
  climb128: {solver: metropolis, rate: 1.28}
  climb64: {solver: metropolis, rate: 0.64}
  climb32: {solver: metropolis, rate: 0.32}
  climb16: {solver: metropolis, rate: 0.16}
  climb8: {solver: metropolis, rate: 0.08}
  climb4: {solver: metropolis, rate: 0.04}
  climb2: {solver: metropolis, rate: 0.02}
  back: {solver: metropolis, rate: 0.64, period: 0.01}
