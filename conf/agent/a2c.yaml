# Advantage actor-critic, from Stable-Baselines3
_target_: lkgym.agents.sb3.SB3Learner
algorithm: a2c
options: {learning_rate: 0.01, ent_coef: 0.03}
