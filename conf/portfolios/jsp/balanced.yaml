# The three algorithms of Carchrae and Beck (2005), about equally good at 5 s, as theirs were at 1,200 s.
version: 1
problem: jsp
sharing: best
agent: rl_double
members:
  tsab: {solver: tsab}
  texture: {solver: texture, leap: 0}
  settimes: {solver: settimes, leap: 0}
speeds:
  tsab: 0.0004 # from scripts/choose_speed.py
