# What every application shares. lkgym registers the resolvers `folder` and `launch`.
defaults:
  - override /hydra/job_logging: none
  - _self_

hydra:
  run:
    dir: ${folder:${output},${resume}}
  sweep:
    dir: ${folder:${output},${resume}}
  output_subdir: null # each run stores its resolved config itself
  hydra_logging: # Hydra's own progress, and only the warnings of other libraries
    root: {level: WARNING}
    loggers:
      hydra: {level: INFO}
      hydra_plugins: {level: INFO}
  callbacks:
    folders:
      _target_: lkgym.commands.callbacks.Folders
      launch: ${launch:}
      report: true
  help:
    template: |
      Set any key below as key=value. With -m, a list of values makes a sweep.
      output= names a new folder for the run or sweep, and resume= an unfinished one.

      $APP_CONFIG_GROUPS
      $CONFIG
