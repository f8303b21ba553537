version: 1
problem: split
members:
  one: {solver: flip}
  other: {solver: flip}
