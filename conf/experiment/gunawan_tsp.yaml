# @package _global_
# Gunawan, Lau and Mısır (2016), section 5.2: portfolios of ILS on TSPLIB. See docs/gunawan.md.
problem: tsp
portfolio: paper
sharing: current
slices: 1000
seeds: 2
budget: 0.04
study:
  name: gunawan
  growth: 0.00008 # more seconds for each city
  groups: [TSPLIB]
  splits:
    TSPLIB: {train: tsplib-train, test: tsplib-test}
  design: {replicates: 8, trials: 480, run_trials: null, seed: 0} # options of python -m lkgym.doe
scales:
  smoke:
    slices: 50
    budget: 0.002
    study:
      growth: 0.00001
      splits:
        TSPLIB: {train: [tsp-tiny-000], test: [tsp-tiny-001, tsp-tiny-002]}
      design: {replicates: 2, trials: 116}
  full:
    seeds: 10
    budget: 4
    study:
      growth: 0.008
      design: {replicates: 10, trials: 1000, run_trials: 1000}
