"""A cost: a whole number where the instance has only those, and otherwise a float."""

import math

Cost = int | float


def same_cost(checked: Cost, claimed: Cost) -> bool:
    """Whole costs must agree exactly. Float costs may differ by the order of a sum."""
    if isinstance(checked, int):
        return bool(checked == claimed)
    return math.isclose(checked, claimed, rel_tol=1e-9, abs_tol=1e-12)


def beats(known: Cost, proved: Cost) -> bool:
    """Whether a known cost refutes the claim that another is optimal."""
    return known < proved and (isinstance(proved, int) or not math.isclose(known, proved, rel_tol=1e-9))


def cost_text(cost: Cost) -> str:
    """For a picture or a status line."""
    return f"{cost:,}" if isinstance(cost, int) else f"{cost:,.9g}"
