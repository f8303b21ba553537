# Weights for each phase of the budget: fitted, unless they are given
_target_: lkgym.agents.schedule.Schedule
phases: null
episodes: 900
seed: 0
slices: null
