"""Telling a model that declines to play from a character who refuses something."""

from animask.languages.words import Language
from animask.models.model import Model
from animask.models.prompting import Prompt, prompt_file
from animask.models.structured.choosing import Choice, Question, choose_one
from animask.models.structured.refusals import is_refusal, may_be_a_refusal


async def declines_to_play(
    reader: Model,
    language: Language,
    who: str,
    before: str,
    text: str,
    *,
    urgent: bool = False,
    prose: bool = False,
) -> bool:
    """Wording only raises the doubt, and `reader` settles it. Without its answer, the line stands.

    In plain `prose`, where a line of script was asked for, any apology or refusal raises it.
    """
    if not (is_refusal if prose else may_be_a_refusal)(text):
        return False
    words = prompt_file("replay", "refusal", language)
    prompt = Prompt(
        (words("instructions"),), (words("case", who=who, before=before, text=text),), one_off=True
    )
    question = Question("speaker", words("question"), ("assistant", "character"))
    found = await choose_one(reader, "refusal", prompt, question, language, seed=0, urgent=urgent)
    return isinstance(found, Choice) and found.option == "assistant"
