"""The methods of Tables 2 and 5, under the paper's abbreviations, and the controls of lkgym's."""

from typing import NamedTuple


class Method(NamedTuple):
    portfolio: str  # the design method that gives its members
    agent: str
    sharing: str | None = None  # where it departs from the experiment's


COPIES = "copies"  # of the configuration that ParamILS found, as many as the contour portfolio has members
PORTFOLIOS = {"P": "paramils_portfolio", "Cs": "constant", "Ct": "contour", "Cl": "cluster"}
SELECTORS = {"SR": "simple_random", "LA": "learning_automata"}

METHODS = {
    "RCS": Method("rcs", "single"),
    "P": Method("paramils", "single"),
    **{
        f"{selector}-{short}": Method(portfolio, agent)
        for short, portfolio in PORTFOLIOS.items()
        for selector, agent in SELECTORS.items()
    },
}
# These run on test instances only.
CONTROLS = {
    "SR-copies": Method(COPIES, SELECTORS["SR"]),
    "LA-Ct-apart": Method(PORTFOLIOS["Ct"], SELECTORS["LA"], "none"),
}


def controls_for(sharing: str | None) -> dict[str, Method]:
    """Copies that are one search follow their configuration's own path, so that control would be P again."""
    return {label: one for label, one in CONTROLS.items() if (one.portfolio, sharing) != (COPIES, "search")}


WATCHED = "LA-Ct"  # the method of Figure 3
KEY = (
    "P: ParamILS. SR: simple random. LA: learning automaton. The portfolios are of ParamILS's results (P), "
    "the constant step (Cs), the contour plot (Ct) and the clusters (Cl)."
)
