# @package _global_
# Gunawan, Lau and Mısır (2016), section 5.1: portfolios of SA-TS on QAPLIB. See docs/gunawan.md.
problem: qap
portfolio: paper
sharing: search
slices: 1000
seeds: 3
budget: 0.025
study:
  name: gunawan
  growth: 0.005 # more seconds for each facility
  groups: [I, II, III]
  splits:
    I: {train: group1-train, test: group1-test}
    II: {train: group2-train, test: group2-test}
    III: {train: group3-train, test: group3-test}
  design: {replicates: 8, trials: 480, run_trials: null, seed: 0} # options of python -m lkgym.doe
