"""Telling a collection of stories from a novel whose chapters have names.

A collection's sections have titles and do not share their leading names. So stories about one hero can pass for
a novel, and a novel whose chapters each have their own cast for a collection. `--part` settles both.
"""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from animask.languages.words import HAN, is_chinese
from animask.stories.blocks import Block, key, one_line, size
from animask.stories.cleanup.cues import cue_of
from animask.stories.cleanup.headings import may_be_title
from animask.stories.cleanup.labels import is_ambiguous, is_end_mark, matter_of
from animask.stories.cleanup.numbers import numbered

_SAYS_SO = re.compile(
    r"(?i)\b(?:stories|tales|plays|collected|collection|anthology|fables)\b|[全选選文说說事]集"
)
_CAPITALISED = re.compile(r"\b[A-Z][A-Za-z]{2,}\b")
_LOWER = re.compile(r"\b[a-z]{3,}\b")
_INSIDE = re.compile(r"(?<=[a-z,;] )[A-Z][A-Za-z]{2,}\b")
_NOT_NAMES = frozenset(
    re.findall(
        r"\S+", "mrs miss sir madam lady lord god aunt uncle captain doctor the and but she you then they"
    )
)
_GRAMMAR = "的了是在我你他她它们們和也就都而着著不这這那有个個一之其以说說道又便把得地么麼来來去上下里裡到曰"
_PAIR = re.compile(f"(?=((?:(?![{_GRAMMAR}])[{HAN}]){{2}}))")
_SHORTEST = 700
"""Bytes in a story of about 130 words. Headings closer together than this divide one text."""
_LEADS, _NEIGHBOURS, _SAMPLE = 5, 3, 40_000


@dataclass(frozen=True, slots=True)
class Member:
    title: str
    blocks: list[Block]


def find_members(blocks: list[Block], title: str, first_title: str, *, certain: bool) -> list[Member]:
    """The stories of a collection, or nothing. Text above the first story is a member without a title."""
    headings = [i for i, block in enumerate(blocks) if block.role in ("heading", "title")]
    if not (certain or _SAYS_SO.search(title)) and _is_one_sequence(blocks, headings):
        return []
    named = [i for i in headings if _names_a_work(blocks[i].text)]
    choices = [
        [i for i in named if blocks[i].level == level] for level in sorted({blocks[i].level for i in named})
    ]
    if not named:
        counts = Counter(block.text for block in blocks if len(block.text) <= 90)
        bare = [i for i, block in enumerate(blocks) if counts[block.text] == 1 and may_be_title(block)]
        # With nothing to set it off, a title is no more than a guess, so a signboard must not pass for one.
        choices = [[i for i in bare if _names_a_work(blocks[i].text)]]
    for starts in choices:
        members = _cut(blocks, starts, first_title)
        stories = [member for member in members if member.title]
        if len(stories) < 2 or median(size(story.blocks) for story in stories) < _SHORTEST:
            continue
        if certain:
            return members
        shared = _shared_cast(stories)
        counted = numbered(stories[-1].title)
        limit = 0.7 if _SAYS_SO.search(title) else 0.35 if named and not counted else 0.1
        if (shared is None and _SAYS_SO.search(title)) or (shared is not None and shared < limit):
            return members
    return []


def _names_a_work(heading: str) -> bool:
    number = numbered(heading)
    if number is not None:
        return bool(number.name) and number.unit in ("", "篇")
    return (not matter_of(heading) or is_ambiguous(heading)) and not is_end_mark(heading)


def _cut(blocks: list[Block], starts: list[int], first_title: str) -> list[Member]:
    if not starts:
        return []
    lead = blocks[: starts[0]]
    members = [Member(first_title if size(lead) >= _SHORTEST else "", lead)] if lead else []
    opener = Block("")
    for start, end in zip(starts, [*starts[1:], len(blocks)], strict=True):
        heading, above = blocks[start], numbered(blocks[start - 1].text) if start else None
        section = Member(one_line(re.split(r"(?i)\nby\s", heading.text)[0]), blocks[start + 1 : end])
        names_a_chapter = above and above.unit and not above.name and blocks[start - 1].role == "heading"
        if members and (names_a_chapter or _goes_on(members[-1], opener, section, heading)):
            members[-1].blocks.extend(blocks[start:end])
        else:
            members.append(section)
            opener = heading
    return members


def _goes_on(story: Member, opener: Block, section: Member, heading: Block) -> bool:
    """A subtitle, the title again, or a heading that the contents, the numbering or the spacing put lower."""
    if not story.title:
        return False
    if size(story.blocks) < 100 or key(section.title) == key(story.title):
        return True
    if (opener.listed and heading.listed) or heading.level or numbered(heading.text):
        return False
    lower = heading.apart < opener.apart
    return bool(numbered(opener.text)) or (
        lower and (opener.listed or (_shared_cast([story, section]) or 0) > 0.5)
    )


def _is_one_sequence(blocks: list[Block], headings: list[int]) -> bool:
    """One work counts its chapters or acts once, over most of its text. Each story would start again."""
    found = [
        (i, n) for i in headings if (n := numbered(blocks[i].text)) and n.value and n.unit not in ("", "篇")
    ]
    for unit in {number.unit for _, number in found}:
        places, values = zip(*((i, n.value) for i, n in found if n.unit == unit), strict=True)
        rising = all(one < other for one, other in pairwise(values))
        if (
            rising
            and size(blocks[places[0] : places[-1]]) * len(places) * 1.5
            > size(blocks) * (len(places) - 1)
            > 0
        ):
            return True
    return False


def _shared_cast(stories: list[Member]) -> float | None:
    """How far each section's leading names are also at home in the sections near it, from 0 to 1."""
    texts = [" ".join(one_line(block.text) for block in story.blocks)[:_SAMPLE] for story in stories]
    whole = " ".join(texts)
    chinese = is_chinese(whole[:_SAMPLE])
    casts = [_chinese_names(text) for text in texts] if chinese else _english_names(texts, whole)
    for cast, story in zip(casts, stories, strict=True):
        cues = Counter(cue.name for block in story.blocks if (cue := cue_of(block.text)))
        cast.update({name: n for name, n in cues.items() if n > 2 and name not in cast})

    def at_home(name: str, mentions: int, here: int, there: int) -> bool:
        # A street or a town may be named in passing by any story of a collection.
        found = texts[there].count(name) if chinese else casts[there][name]
        return found > 0 and found * 8 / len(texts[there]) >= mentions / len(texts[here])

    shared = total = named = 0
    for here, cast in enumerate(casts):
        near = [
            i for i in range(max(0, here - _NEIGHBOURS), min(len(casts), here + _NEIGHBOURS + 1)) if i != here
        ]
        leads = [(name, n) for name, n in cast.most_common(_LEADS) if n > 1]
        named += bool(leads)
        total += sum(n for _, n in leads)
        shared += sum(n for name, n in leads if any(at_home(name, n, here, there) for there in near))
    return shared / total if named * 2 > len(stories) else None


def _english_names(texts: list[str], whole: str) -> list[Counter[str]]:
    lower, inside = Counter(_LOWER.findall(whole)), Counter(_INSIDE.findall(whole))

    def is_name(word: str) -> bool:
        return word.lower() not in _NOT_NAMES and lower[word.lower()] <= inside[word] * 2

    counts = [Counter(_CAPITALISED.findall(text)) for text in texts]
    return [Counter({word: n for word, n in found.items() if is_name(word)}) for found in counts]


def _chinese_names(text: str) -> Counter[str]:
    """Recurring pairs of characters that the dictionary knows as a name, or does not know as a word."""
    import rjieba  # Loads a dictionary.

    def is_name(pair: str) -> bool:
        tagged = rjieba.tag(pair)
        return len(tagged) > 1 or tagged[0][1].startswith(("nr", "x", "m"))

    pairs = Counter(_PAIR.findall(text))
    return Counter({pair: n for pair, n in pairs.most_common(60) if n > 2 and is_name(pair)})
