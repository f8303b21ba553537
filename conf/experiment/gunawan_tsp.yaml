# @package _global_
# Gunawan, Lau and Mısır (2016), section 5.2: portfolios of ILS on TSPLIB. See docs/gunawan.md.
problem: tsp
portfolio: paper
sharing: search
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
