"""Remedies: ways of making characters go further, each played as a condition beside the plain actor."""

from animask.replay.remedies.moment import Moment
from animask.replay.remedies.remedy import Remedy

__all__ = ["Moment", "Remedy"]
