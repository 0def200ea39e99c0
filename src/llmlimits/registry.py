"""The installed datasets, found through the entry-point group `llmlimits.generators`."""

from functools import cache
from importlib.metadata import entry_points

from llmlimits.protocol import Generator
from llmlimits.scoring.errors import unknown

_GROUP = "llmlimits.generators"


def dataset_names() -> list[str]:
    return sorted(entry_points(group=_GROUP).names)


@cache
def load_generator(dataset: str) -> Generator:
    for entry in entry_points(group=_GROUP, name=dataset.strip().lower()):
        generator: Generator = entry.load()()
        return generator
    raise unknown("dataset", dataset, dataset_names())
