# The solver whose decisions the portfolio `steer` lays open, at full strength
_target_: lkgym.agents.expert.Expert
