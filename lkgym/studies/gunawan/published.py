"""The figures that Gunawan, Lau and Mısır (2016) print, to show beside ours."""

from dataclasses import dataclass

from lkgym.studies.gunawan.methods import METHODS

METRICS = ("Mean, test", "Best, test", "Mean, all", "Best, all")


@dataclass(frozen=True)
class Group:
    ranges: dict[str, str]  # from DOE, by lkgym's names for the parameters
    members: dict[str, int]  # by design method, where the paper gives the number
    deviations: tuple[tuple[float, ...], ...]  # [metric, method], in percent. A short row is partly unknown.
    ranks: tuple[int, ...]  # [method]


@dataclass(frozen=True)
class Paper:
    """One of its two experiments."""

    title: str
    methods: tuple[str, ...]
    groups: dict[str, Group]
    ranges_in: str
    deviations_in: str
    ranks_in: str
    caution: str = ""


def _sa_ts(temperature: str, alpha: str, tabu_length: int, limit: float) -> dict[str, str]:
    return {"temperature": temperature, "alpha": alpha, "tabu_length": str(tabu_length), "limit": str(limit)}


def _members(clusters: int) -> dict[str, int]:
    return {"contour": 5, "cluster": clusters, "paramils_portfolio": 5}


_QAP = {
    "I": Group(
        _sa_ts("4378 to 6378", "0.935 to 0.945", 5, 0.01),
        _members(2),
        (
            (0.606, 0.692, 0.779, 0.509, 0.535),
            (0.314, 0.345, 0.416, 0.350, 0.378, 0.340, 0.301, 0.325, 0.331, 0.359),
            (0.880, 0.973, 1.011, 0.756, 0.737, 0.734, 0.716, 0.700, 0.709, 0.748),
            (0.505, 0.581, 0.618, 0.470, 0.449, 0.444, 0.444, 0.476, 0.556, 0.465),
        ),
        (5, 6, 7, 3, 4, 2, 1, 1, 3, 4),
    ),
    "II": Group(
        _sa_ts("4238 to 6238", "0.935 to 0.945", 6, 0.1),
        _members(2),
        (
            (0.214, 0.210, 0.394, 0.139, 0.168, 0.134, 0.149, 0.151, 0.157, 0.136),
            (0.030, 0.024, 0.061, 0.025, 0.022, 0.018, 0.012, 0.032, 0.028, 0.029),
            (0.262, 0.247, 0.417, 0.183, 0.192, 0.189, 0.189, 0.183, 0.188, 0.195),
            (0.068, 0.060, 0.103, 0.038, 0.045, 0.030, 0.031, 0.031, 0.033, 0.043),
        ),
        (5, 5, 6, 1, 4, 1, 2, 2, 3, 1),
    ),
    "III": Group(
        _sa_ts("4000 to 6000", "0.85 to 0.95", 6, 0.1),
        _members(6),
        (
            (1.231, 1.196, 1.990, 0.667, 0.744, 0.767, 0.636, 0.935, 0.704, 0.866),
            (0.000, 0.191, 0.000, 0.000, 0.000, 0.000, 0.000, 0.000, 0.000, 0.000),
            (2.921, 2.848, 3.414, 1.620, 2.563, 1.824, 2.516, 1.700, 1.737, 1.590),
            (1.114, 0.873, 0.278, 0.252, 1.170, 0.231, 0.241, 0.266, 0.239, 0.251),
        ),
        (5, 5, 6, 1, 2, 2, 1, 4, 1, 3),
    ),
}
_TSP = Group(
    {"iterations": "400 to 600", "strength": "1 to 3", "tolerance": "4 to 6"},
    _members(2),
    (
        (1.742, 1.331, 1.321, 1.325, 1.295, 1.377, 1.291, 1.295, 1.332),
        (0.852, 0.752, 0.787, 0.792, 0.704, 0.768, 0.664, 0.749, 0.880),
        (1.671, 1.259, 1.211, 1.262, 1.272, 1.304, 1.207, 1.252, 1.277),
        (0.838, 0.736, 0.702, 0.815, 0.717, 0.770, 0.684, 0.800, 0.800),
    ),
    (5, 3, 2, 2, 1, 4, 1, 1, 3),
)

PAPERS = {
    "qap": Paper(
        "SA-TS on the QAP",
        tuple(METHODS),
        _QAP,
        "Table 1",
        "Table 2",
        "Table 3",
        "The published figures come from a text copy of the paper, which lacks five of Group I's and may "
        "misplace some in Group III's two rows of best runs.",
    ),
    "tsp": Paper("ILS on the TSP", tuple(METHODS)[1:], {"TSPLIB": _TSP}, "Table 4", "Table 5", "Section 5.2"),
}

SCREENED = "III"  # the group of Figure 1
IMPORTANT = ("temperature", "alpha")
EFFECTS = {  # of Figure 1: the effect and its p value
    "temperature": (-9.207, 0.000),
    "alpha": (-1.374, 0.028),
    "tabu_length": (0.991, 0.113),
    "limit": (0.137, 0.825),
    "temperature × alpha": (-0.798, 0.200),
    "temperature × tabu_length": (0.368, 0.554),
    "temperature × limit": (0.096, 0.877),
    "alpha × tabu_length": (0.303, 0.626),
    "alpha × limit": (0.700, 0.262),
    "tabu_length × limit": (0.730, 0.242),
    "temperature × alpha × tabu_length": (0.360, 0.563),
    "temperature × alpha × limit": (-0.496, 0.426),
    "temperature × tabu_length × limit": (-0.011, 0.986),
    "alpha × tabu_length × limit": (1.903, 0.003),
    "temperature × alpha × tabu_length × limit": (-1.605, 0.011),
}
