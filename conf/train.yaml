# python -m lkgym.train. `schema` holds the types and defaults of `lkgym.evaluate`.
defaults:
  - schema
  - common
  - agent: rl_double
  - _self_
  - task: null

hydra:
  job:
    name: train
