"""The class that every remedy extends."""

from animask.replay.events import Turn
from animask.replay.remedies.moment import Moment


class Remedy:
    """A change to how a story is played. Give it a `name`, and override any of the three methods.

    One instance serves many replays at once, and a study is resumed by playing it again from stored replies.
    So keep no state between calls, and take all chance from `moment.seed`.
    """

    name: str = ""
    """What results call the condition."""
    version: int | str = 1
    """Stored replays are played again when this, an attribute or the class's source changes."""

    async def add_to_persona(self, moment: Moment) -> str | None:
        """Words to follow one character's persona. Asked once, at the freeze, under a seed that runs share."""
        return None

    async def take_turn(self, moment: Moment) -> Turn | None:
        """The turn to play: one that `moment.draw` gave. None is logged as a missed turn."""
        return await moment.draw()

    async def add_pressure(self, moment: Moment) -> str | None:
        """Something that happens from outside, before the next turn, for all who are present to notice.

        This moment is a bystander's: it has no character, and holds only what all those present witnessed.
        A text that names a cast member, or says what one of them does, is logged and not played.
        """
        return None
