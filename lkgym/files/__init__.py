"""Reading text and versioned JSON, and writing without harm to anything that is there."""
