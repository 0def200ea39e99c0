"""Which split a problem belongs to. It depends on the problem's fingerprint and nothing else."""

import numpy as np
from numpy.typing import NDArray

from llmlimits.columns import Hashes
from llmlimits.scoring.folder import SPLITS

SPLIT_TENTHS = {"test": 1, "validation": 1, "train": 8}

_SPLIT_OF_TENTH = np.repeat(np.arange(len(SPLITS)), [SPLIT_TENTHS[split] for split in SPLITS])
_TENTH = np.uint64(2**64 // 10 + 1)


def split_of(problems: Hashes | np.uint64) -> NDArray[np.int64]:
    """Each problem's split, as a place in SPLITS."""
    return np.asarray(_SPLIT_OF_TENTH[(problems // _TENTH).view(np.int64)], np.int64)
