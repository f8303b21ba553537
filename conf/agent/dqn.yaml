# Deep Q-learning, from Stable-Baselines3
_target_: lkgym.agents.sb3.SB3Learner
algorithm: dqn
options: {} # arguments of the SB3 class, on top of those that suit the task
