# The decisions that eax makes for itself, as settings of one live search.
version: 1
problem: tsp
sharing: search
expert: {solver: eax, depth: 2, share: 1.3} # quick tours leave time for more of them
agent:
  name: schedule
  slices: 16
  phases:
    [{grow_quick: 1}, {grow_quick: 1}, {grow_quick: 1}, {grow_quick: 1}, {grow_quick: 1},
     {breed_fast: 1}, {breed_fast: 1}, {kick: 1}]
members:
  grow: {solver: open_eax, mode: grow} # better tours, for evenly spread cities
  grow_quick: {solver: open_eax, mode: grow, depth: 2} # more tours
  breed: {solver: open_eax, mode: breed} # keeps diversity, while there is time
  breed_fast: {solver: open_eax, mode: breed, selectivity: 1} # converges soon
  breed_wide: {solver: open_eax, mode: breed_wide} # once small children run out
  kick: {solver: open_eax, mode: kick, depth: 20} # no time to breed, or nothing left to
  kick_quick: {solver: open_eax, mode: kick, depth: 2} # the same, for clusters and drilling
