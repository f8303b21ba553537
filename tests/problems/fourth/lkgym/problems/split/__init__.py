"""Number partitioning: split weights into two heaps that weigh the same."""
