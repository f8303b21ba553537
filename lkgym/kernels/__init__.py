"""The toolkit that compiled solvers are written with."""
