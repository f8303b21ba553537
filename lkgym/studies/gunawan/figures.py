"""Figures 2 and 3. Figure 1 is a table."""

import numpy as np
from matplotlib.figure import Figure

from lkgym.design.figures import contour_figure
from lkgym.design.lab import UNITS
from lkgym.design.report import axes_of
from lkgym.design.space import varying
from lkgym.experiment.report.figures import Plot
from lkgym.experiment.report.labels import printable
from lkgym.studies.gunawan.groups import GroupResults
from lkgym.studies.gunawan.methods import WATCHED


def contour(group: GroupResults) -> Plot | None:
    study = group.design.study
    if not (study.sample and study.contour and (names := axes_of(study))):
        return None
    unit = UNITS[group.design.options.response]
    caption = (
        f"A quadratic surface through {len(study.sample.configurations)} sampled configurations, and the "
        "contour portfolio's members, from its best band A and the next band B."
    )
    if len(names) == 1:
        caption += " Only one parameter kept a range, so the surface is a curve."
    if len(varying(study.ranges)) > len(names[:2]):
        caption += " Parameters not on an axis take their best values, so a member of B can appear over A."
    figure = contour_figure(study.ranges, study.sample, study.contour, names, unit)
    return Plot(f"contour-{group.name}", f"Figure 2: contour plot, {group.name}", caption, figure)


def selections(group: GroupResults) -> Plot:
    record = group.watched
    chosen = np.array([-1, *record.slice_member])  # nothing has been chosen at the start
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    axes = figure.subplots()
    for member in range(len(record.member_time)):
        axes.plot(np.cumsum(chosen == member), label=f"contour_{member + 1}")
    axes.set(xlabel="slice", ylabel="times chosen so far")
    axes.margins(x=0)
    axes.grid(axis="y")
    figure.legend(loc="outside right upper")
    caption = (
        f"{WATCHED} on {printable(record.instance)}, the largest test instance, with seed {record.seed}."
    )
    return Plot("selections", "Figure 3: what the automaton chose", caption, figure)
