# A network that is trained offline. It ships for the default portfolios, and is fitted for any other.
_target_: lkgym.agents.learned.Learned
pretrained: true # false fits a new one even where one ships
episodes: 2400
hidden: 16
seed: 0
