"""The picture of the best solution, which each run drew when it ended."""

import base64
import json

from lkgym.errors import InputError
from lkgym.experiment.report.cells import cost_text
from lkgym.experiment.report.findings import Image
from lkgym.experiment.report.section import Section
from lkgym.files.text import reading
from lkgym.store.folder import PICTURE, PICTURE_FACTS

_PNG = b"\x89PNG\r\n\x1a\n"


def best_picture(section: Section) -> Image | None:
    """Of the runs' pictures of the first instance that has any, the one with the lowest cost."""
    folders = {}
    for folder in section.runs:
        if (folder / PICTURE).is_file() and (facts := folder / PICTURE_FACTS).is_file():
            with reading(facts):
                try:
                    folders[str(json.loads(facts.read_bytes())["key"])] = folder
                except ValueError, TypeError, KeyError:
                    raise InputError("This does not describe a picture. Delete it.") from None
    table = section.episodes.table
    if (drawn := table[table["key"].isin(folders)]).empty:
        return None
    digests = set(drawn["digest"])
    first = next(key for plan in section.runs.values() for key in plan.instances if key in digests)
    best = next(drawn[drawn["digest"] == first].sort_values(["cost", "key"]).itertuples())
    path = folders[best.key] / PICTURE
    with reading(path):
        if not (image := path.read_bytes()).startswith(_PNG):
            raise InputError("This is not a PNG picture. Delete it.")
    maximise, lowest = section.plan.maximise, table["cost"][table["digest"] == first].min()
    caption = (
        f"{best.instance}, as solved by {best.agent} with seed {best.seed}: "
        f"{'value' if maximise else 'cost'} {cost_text(best.cost, maximise)}."
    )
    if lowest < best.cost:
        caption += f" An episode that was not drawn reached {cost_text(lowest, maximise)}."
    address = f"data:image/png;base64,{base64.b64encode(image).decode()}"
    return Image("picture", "Best solution", caption, address)
