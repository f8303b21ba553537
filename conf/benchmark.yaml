# python -m lkgym.benchmark. `defaults_from_python` holds the defaults of `lkgym.evaluate`.
defaults:
  - defaults_from_python
  - common
  - _self_
  - experiment: null

agents: [rl_double, learning_automata, simple_random]

scale: default # of an experiment: smoke, default or full
scales: {} # an experiment sets this: for each other scale, the keys that it changes
study: null # an experiment may set this: the name of a module of lkgym.studies, and its own keys
