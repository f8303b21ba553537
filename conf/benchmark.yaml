# python -m lkgym.benchmark. `schema` holds the types and defaults of `lkgym.evaluate`.
defaults:
  - schema
  - common
  - _self_
  - task: null
  - experiment: null
  - optional scale: default
  - optional experiment_scale: ${experiment}_${scale}

agents: [rl_double, learning_automata, simple_random]

experiment: ${hydra:runtime.choices.experiment}
scale: default # of an experiment: smoke, default or full
study: null # an experiment may set this: the name of a module of lkgym.studies, and its own keys

hydra:
  job:
    name: benchmark
