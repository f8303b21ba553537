version: 1
problem: tsp
sharing: best
agent:
  name: schedule
  slices: 64
  phases: [{sketch: 1}, {eax: 1}, {eax: 1}, {eax: 1}, {eax: 1}, {eax: 1}, {eax: 1}, {eax: 1}]
members:
  near: {solver: chained_lk, walk: 15, focus: 1, depth: 20} # many evenly spread cities
  sketch: {solver: sketch, walk: 15, focus: 1, depth: 20} # many cities in clusters
  eax_quick: {solver: eax, share: 0.3} # a good tour early
  eax: {solver: eax, share: 0.9} # the best tour at the end
