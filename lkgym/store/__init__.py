"""The one kind of run folder: a plan, its episodes, and any stages below it."""
