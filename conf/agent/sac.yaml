# Soft actor-critic on the members' weights or a search's parameters, from Stable-Baselines3
_target_: lkgym.agents.sb3.SB3Learner
algorithm: sac
options: {learning_rate: 0.005, gradient_steps: 16, batch_size: 128, ent_coef: 0.03}
