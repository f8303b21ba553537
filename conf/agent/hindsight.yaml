# Each task's best member, which free trials on other seeds find. It is a yardstick, and no fair agent.
_target_: lkgym.agents.hindsight.Hindsight
