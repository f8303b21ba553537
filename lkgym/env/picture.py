"""A solution's picture as the bytes of an image file."""

import io

import numpy as np
lazy from matplotlib import rc_context
lazy from matplotlib.figure import Figure

from lkgym.core.instance import Instance
from lkgym.core.problem import Problem


def picture_bytes(problem: Problem, instance: Instance, solution: np.ndarray, kind: str = "png") -> bytes:
    image = io.BytesIO()
    with rc_context({"text.parse_math": False}):
        figure = Figure(figsize=(8, 5), layout="constrained")
        problem.draw(figure.add_subplot(), instance, solution)
        figure.savefig(image, format=kind, dpi=110)
    return image.getvalue()
