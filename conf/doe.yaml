# python -m lkgym.doe. `schema` holds the types and defaults of `lkgym.design_portfolio`.
defaults:
  - schema
  - common
  - _self_

hydra:
  job:
    name: doe
  callbacks:
    folders:
      report: false # each design has a page of its own
