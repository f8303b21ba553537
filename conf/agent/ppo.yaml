# Proximal policy optimisation, from Stable-Baselines3
_target_: lkgym.agents.sb3.SB3Learner
algorithm: ppo
options: {learning_rate: 0.003, n_epochs: 5, gae_lambda: 1.0, ent_coef: 0.03, normalize_advantage: false}
