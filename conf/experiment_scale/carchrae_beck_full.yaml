# @package _global_
scale: full
budget: 1200
seeds: 10
