# Deep Q-learning, from Stable-Baselines3
_target_: lkgym.agents.sb3.SB3Learner
algorithm: dqn
options: {learning_rate: 0.003, gradient_steps: 16, batch_size: 128, exploration_fraction: 0.6, exploration_final_eps: 0.15}
