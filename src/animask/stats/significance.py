"""The sign-flip test, and Holm's correction for a family of tests."""

from collections.abc import Hashable, Mapping
from typing import TypeVar

import numpy as np

from animask.stats.figure import Figure
from animask.stats.intervals import ROUNDING, Floats, Resampling

FLIPS = 9999
Key = TypeVar("Key", bound=Hashable)


def sign_flip(differences: Floats, resampling: Resampling) -> float:
    """How often random signs give a mean as far from zero: (hits + 1) / (draws + 1).

    Up to 13 stories there are fewer patterns of signs than draws. All are tried, and the p-value is exact.
    """
    # scipy.stats.permutation_test gives the same, but takes long to import and is several times slower.
    count = len(differences)
    exact = 2**count <= FLIPS
    if exact:
        flips = np.arange(2**count)[:, None] >> np.arange(count) & 1
    else:
        flips = resampling.generator("sign flip").integers(2, size=(FLIPS, count))
    means = np.where(flips, -differences, differences).mean(axis=1)
    hits = int(np.count_nonzero(np.abs(means) >= abs(differences.mean()) - ROUNDING))
    return hits / len(flips) if exact else (hits + 1) / (FLIPS + 1)


def holm(family: Mapping[Key, Figure]) -> dict[Key, Figure]:
    """The same figures with `p_holm`. One that has no p-value was not tested, and does not count."""
    tested = {key: figure.p for key, figure in family.items() if figure.p is not None}
    corrected = dict(family)
    highest = 0.0
    for rank, key in enumerate(sorted(tested, key=tested.__getitem__)):
        highest = min(1.0, max(highest, (len(tested) - rank) * tested[key]))
        corrected[key] = family[key].model_copy(update={"p_holm": highest})
    return corrected
