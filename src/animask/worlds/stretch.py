"""The canon of a long work: the stretch after the freeze in which the frozen tension is decided."""

from animask.errors import StoryFailed
from animask.language import estimate_tokens
from animask.models.choosing import Question, choose_one
from animask.models.prompting import Prompt
from animask.records import Unmeasured
from animask.worlds.cutting import Text
from animask.worlds.digest import Digest, reading_budget
from animask.worlds.passages import pieces

_LONG = 14_000
"""Tokens after the freeze, about 9,000 words. A replay cannot be set beside more than this."""
_STEP = 3_000


async def end_of_canon(text: Text, start: int, tension: str, digest: Digest) -> int | None:
    """Where the canon ends. None when a long work was read to its end and no deciding stretch was found."""
    if estimate_tokens(text.whole[start:]) <= _LONG:
        return len(text.whole)
    words = digest.words("freeze")
    lines = text.whole[start:].splitlines(keepends=True)
    end = start
    for span in pieces(lines, min(_STEP, reading_budget(digest.model))):
        piece = "".join(lines[span.start : span.stop])
        end += len(piece)
        prompt = Prompt((digest.words("story")("reader"),), (words("stretch", tension=tension, text=piece),))
        question = Question("decided", words("decided"))
        answer = await choose_one(
            digest.model, "stretch", prompt, question, digest.language, seed=digest.seed
        )
        if isinstance(answer, Unmeasured):
            raise StoryFailed(
                f"The world model's reply on where the tension is decided was {answer.reason}. Set --canon-until."
            )
        if answer.option == "yes":
            return end
    return None
