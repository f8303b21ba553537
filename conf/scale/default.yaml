# @package _global_
# For a laptop: the experiment as it is.
