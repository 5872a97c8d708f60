"""Telling which names may be one person's, and which the text really uses."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from animask.languages.words import HAN, units

_TITLES = {
    **dict.fromkeys(("mr", "sir", "master", "monsieur", "lord", "uncle", "father"), "man"),
    **dict.fromkeys(("mrs", "madame", "mme", "lady", "aunt", "mother"), "wife"),
    **dict.fromkeys(("miss", "mademoiselle", "mlle"), "maiden"),
}
_FILLER = {"the", "a", "an", "of", "von", "van", "de", "old", "young", "s", *_TITLES}
_IN_SINGLE_MARKS = r"(?<![^\s(—-])['‘]\w[^\n]{0,2000}?[.,!?;:—-]['’](?!\w)"
_QUOTED = re.compile(rf'"[^"\n]*"|“[^”\n]*”?|「[^」]*」|{_IN_SINGLE_MARKS}')
_OPENED_AND_CLOSED = re.compile(
    r'(?<!\S)"(?=\S)[^"\n]*(?<=\S)"|“[^“”\n]*”|「[^「」\n]*」'
    r"|(?<!\S)['‘]\w(?:[^'‘’\n]|(?<=\w)['’](?=\w))*[.,!?;:—-]['’](?!\w)"
)
"""With no other such mark inside, so that one which is left open cannot swallow the narration after it."""
_CUT = "\x1f"
"""Between two passages. It counts as white space."""
_LINES_FOR_AN_I = 15
_CUE = re.compile(r"^[^.:：\n—(（\[]{1,30}|[(（\[][^)）\]]*", re.MULTILINE)
_VERB = (
    r"(?:\w{2,}ed|said|says|went|came|sat|stood|took|gave|saw|felt|thought|began|made|put|rose|ran|drew|spoke|"
    r"threw|flung|shook|got|held|heard|found|knew|left|met|told|fell|kept|wept|slept|hid|lay|bent|"
    r"swore|broke|caught|brought|wrote|ate|drank|woke|crept|sprang|struck)"
)
_SPEECH_TAG = rf'"" +{_VERB} (?:Mrs?\. )?'
"""In `narration`, what comes before a speaker's name."""
_LETTER = rf"(?:(?![{HAN}])[^\W_])"


def key(name: str) -> tuple[str, ...]:
    """Equal for spellings of one name, such as "THE GIRL" and "Girl"."""
    words = units(name)
    return tuple(words[1:] if len(words) > 1 and words[0] in ("the", "a", "an") else words)


def mentions(names: Iterable[str], text: str) -> int:
    """How often the text uses any of these names."""
    spellings = sorted({key(name) for name in names} - {()}, key=lambda words: (-len(words), words))
    if not spellings:
        return 0
    pattern = "|".join(r"[\W_]{0,3}".join(map(re.escape, words)) for words in spellings)
    return len(re.findall(rf"(?<!{_LETTER})(?:{pattern})(?!{_LETTER})", text, re.IGNORECASE))


def own_words(name: str) -> set[str]:
    """The words of a name without its title. A Chinese name is one word."""
    words = key(name)
    return {"".join(words)} if re.search(f"[{HAN}]", name) else set(words) - _FILLER


def kept_apart(first: str, second: str) -> bool:
    """Mr Venn, Mrs Venn and Miss Venn are three people, whatever a model says."""
    one, other = (_TITLES.get(next(iter(key(name)), "")) for name in (first, second))
    return bool(one and other and one != other)


def may_be_one(first: str, second: str) -> bool:
    """One name is a shorter form of the other."""
    one, other = own_words(first), own_words(second)
    if not one or not other or kept_apart(first, second):
        return False
    if re.search(f"[{HAN}]", first):
        return first in second or second in first
    return one <= other or other <= one


def forms_of(names: Sequence[str], text: str, others: Sequence[str]) -> tuple[str, ...]:
    """These spellings of one name, and the shorter and titled ones of the text that belong to none of `others`."""
    words = [word for name in names for word in re.findall(r"\b[A-Z][^\W\d_]+\b(?!\.)", name)]
    words = [word for word in words if own_words(word) and not re.search(rf"\b{word.lower()}\b", text)]
    words += (name[-2:] for name in names if re.fullmatch(f"[{HAN}]{{3}}", name))  # A given name.
    own = [word for word in dict.fromkeys(words) if not mentions([word], " | ".join(others)) and word in text]
    titles = "|".join(map(str.capitalize, _TITLES))
    titled = [form for word in own for form in re.findall(rf"\b(?:{titles})\.? {word}\b", text)]
    return tuple(dict.fromkeys((*names, *own, *(form for form in titled if not kept_apart(names[0], form)))))


def tidy(name: str) -> str:
    """A speaker's cue, or a name with a gloss in brackets, as a name."""
    name = re.sub(r"\s*[(（].*", "", name).strip(' .,:：*_"“”')
    name = name.title() if name.isupper() else name
    return name[:1].upper() + name[1:]


def in_a_key(name: str) -> str:
    """For the name of a field, so that its answer is about that person. Some providers take only plain keys."""
    return "_".join(re.findall("[A-Za-z]+", name))


def is_narrator(name: str) -> bool:
    return key(name) in (("narrator",), key("叙述者"))


def narration(text: str) -> str:
    """Prose with its quotations emptied."""
    return _QUOTED.sub(' "" ', text)


def narrations(passages: Sequence[str]) -> list[str]:
    """The `narration` of each passage. A long speech is cut into several, of which only the first opens it."""

    def emptied(speech: re.Match[str]) -> str:
        cuts = speech[0].count(_CUT)
        return ' "" ' + _CUT * cuts if cuts else speech[0]

    joined = _CUT.join(passage.replace(_CUT, " ") for passage in passages)
    return [narration(text) for text in _OPENED_AND_CLOSED.sub(emptied, joined).split(_CUT)][: len(passages)]


def outside_speech(text: str, change: Callable[[str], str]) -> str:
    parts = re.split(f"({_QUOTED.pattern})", text)
    return "".join(part if at % 2 else change(part) for at, part in enumerate(parts))


def speech_in(text: str, *, script: bool) -> str:
    """What is said aloud: a script without its cues and directions, or the quotations of prose."""
    return _CUE.sub("", text) if script else "\n".join(_QUOTED.findall(text))


def told_in_first_person(text: str) -> bool:
    """One letter within a story does not give it a narrator."""
    lines = [line for line in narration(text).splitlines() if re.search(r"\w", line)]
    return _LINES_FOR_AN_I * sum(bool(re.search(r"\bI\b|[我余吾]", line)) for line in lines) >= max(
        1, len(lines)
    )


def shown_in(text: str, *, script: bool) -> str:
    """The parts of a text that name people who are there, and not people who are spoken of."""
    return " ".join(_CUE.findall(text)) if script else narration(text)


def acts(names: Iterable[str], prose: str) -> int:
    """How often one of these names is the subject of a verb in `narration`, as a town's seldom is."""
    either = "|".join(map(re.escape, names))
    return len(re.findall(rf"\b(?:{either}) {_VERB}\b|{_SPEECH_TAG}(?:{either})\b", prose, re.IGNORECASE))


def speaks(names: Iterable[str], prose: str) -> bool:
    """Whether `narration` gives a quotation to one of these names, as in `"No," said Mara`."""
    either = "|".join(map(re.escape, names))
    return bool(re.search(rf"{_SPEECH_TAG}(?:{either})\b(?!['’]s)", prose, re.IGNORECASE))


def descriptions(prose: str) -> list[str]:
    """How people are described where they are not named, as in "said the niece". Most used first."""
    described = r"the (?:(?:old|young|\w+ing) )?[a-z-]+(?=[,.;:]| (?:in|with|to|at|\w+ly|\w+ing)\b)"
    tags = Counter(re.findall(rf'[”"] {_VERB} ({described})', prose))
    common = rf"(?i)\bthe (?:(?:old|young) )?(?:man|woman|girl|boy|lady|aunt|uncle)(?= {_VERB}\b)"
    tags.update(map(str.lower, re.findall(common, narration(prose))))
    return [tag for tag, _ in tags.most_common() if tag not in ("the other", "the latter", "the former")]


def proper_names(text: str) -> list[str]:
    """Words that are capitalised wherever they stand, and not only at the start of a sentence. Most used first."""
    used = Counter(re.findall(r"[^\W\d_]+", text))
    inside = dict.fromkeys(
        re.findall(r"(?:(?<=[a-z,] )|(?<=\b[A-Z][a-z]\. )|(?<=Mrs\. ))[A-Z][a-z]{2,}\b", text)
    )
    names = [
        word for word in inside if not used[word.lower()] and word.lower() not in _FILLER and used[word] > 1
    ]
    return sorted(names, key=lambda word: -used[word])
