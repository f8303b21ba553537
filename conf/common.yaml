# What every application shares. lkgym chooses the folder and writes the config there itself.
defaults:
  - override /hydra/job_logging: none
  - _self_

output: null # a new folder for the run or sweep; by default one under runs/
resume: null # the folder of an unfinished run or sweep

hydra:
  output_subdir: null
  callbacks:
    sweep:
      _target_: lkgym.commands.application.SweepStart
  help:
    template: |
      Set any key below as key=value. With -m, a list of values makes a sweep.

      $APP_CONFIG_GROUPS
      $CONFIG
