"""A cost: whole for the built-in problems, and perhaps a float for a user's."""

import math

Cost = int | float


def same_cost(checked: Cost, claimed: Cost) -> bool:
    """Whole costs must agree exactly. Float costs may differ by the order of a sum."""
    if isinstance(checked, int):
        return bool(checked == claimed)
    return math.isclose(checked, claimed, rel_tol=1e-9, abs_tol=1e-12)
