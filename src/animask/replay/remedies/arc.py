"""A card says what someone is like. An arc says where they are heading, and what waiting would cost them."""

from animask.models.prompting import prompt_file
from animask.replay.remedies.moment import Moment
from animask.replay.remedies.remedy import Remedy


class Arc(Remedy):
    """The world model writes both from what this one character knows at the freeze."""

    name = "arc"

    async def add_to_persona(self, moment: Moment) -> str | None:
        words = prompt_file("replay", "arc", moment.language)
        found = await moment.world_model.ask(
            moment.knowledge,
            moment.persona,
            *moment.seen,  # A brief card has no memories, so these pages are all the past there is.
            words("question", name=moment.who),
            fields={"change_so_far": str, "loss_if_idle": str},
        )
        if not found:
            return None
        return words("added", name=moment.who, arc=found["change_so_far"], stakes=found["loss_if_idle"])
