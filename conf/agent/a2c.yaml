# Advantage actor-critic, from Stable-Baselines3
_target_: lkgym.agents.sb3.SB3Learner
algorithm: a2c
options: {} # arguments of the SB3 class, on top of those that suit the task
