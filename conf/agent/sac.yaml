# Soft actor-critic on the members' weights or a search's parameters, from Stable-Baselines3
_target_: lkgym.agents.sb3.SB3Learner
algorithm: sac
options: {} # arguments of the SB3 class, on top of those that suit the task
