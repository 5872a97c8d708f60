"""Telling a script from prose, and making each speech one paragraph that starts with its cue.

Two cues for one person, such as a role type and a name in classical Chinese drama, count as two speakers.
"""

import re
from collections import Counter
from dataclasses import replace
from statistics import median

from animask.languages.words import HAN
from animask.stories.blocks import Block, ends_sentence, key, one_line
from animask.stories.cleanup.cues import cue_alone, cue_of, speech

_BRACKETED = re.compile(r"\[[^\[\]]*\]|\([^()]*\)|（[^（）]*）|〔[^〔〕]*〕|【[^【】]*】")
_OPENERS, _CLOSERS = "[(（〔【［△▲", "])）〕】］"
_STAGE = re.compile(
    r"(?i:(?:the |slow |quick )?curtain|scene\b|tableau|act drop|blackout|end of\b|(?:int|ext)[./]|fade\b)"
    r"|(?:Enter|Re-enter|Exit|Exeunt)\b|幕[落下启啟]|[题題]目|[一二12]\w{3}年.{0,14}$"
    r"|\d{1,3}[-－]\d{1,3}\s|[^\x00-\u2e7f]{0,2}(?:人物|字幕|[场場]景|[时時][间間]|地[点點])[:：]"
)
_SPOKEN = r"(?=[\[(“‘\"']|[A-Z](?![A-Z]))"
# Classical Chinese drama runs its speeches together: 〔正旦云〕…〔卜儿做悲科，云〕…
_OPERA_CUE = re.compile(rf"[〔（(\[［]([{HAN}，、]{{1,40}}?)[云唱白][〕）)\]］]")
_OPERA_SAME_SPEAKER = re.compile(r"[诗詩词詞带帶背再又禀稟叹嘆哭笑叫]|[做作上指向对對内內].*")
_OPERA_NAME = re.compile(r"(.{1,4}?)(?:[上同做作引领領带帶见見诗詩词詞，、]|$)")


def find_speeches(blocks: list[Block]) -> list[Block]:
    """The blocks with their speeches marked if they are a script, and unchanged if they are prose."""
    text = [block for block in blocks if block.role not in ("heading", "break")]
    if sum(block.role in ("speech", "direction") for block in text) * 2 > len(text):
        return blocks
    readings = [_as_opera(blocks), _with_cues_inline(blocks), _with_cues_above(blocks, set())]
    scripts = [reading for reading in map(_with_missed_cues, readings) if is_script(reading)]
    if not scripts:
        return blocks
    return _with_continuations(max(scripts, key=lambda reading: sum(bool(b.speaker) for b in reading)))


def is_script(blocks: list[Block]) -> bool:
    """Speeches are a good share of the paragraphs and of the words: a novel may quote a transcript."""
    text = [block for block in blocks if block.role not in ("heading", "break")]
    speeches = [block for block in text if block.speaker]
    if speeches and all(block.role != "text" for block in text):
        return True
    plain = [block for block in text if block.role == "text" and not _is_direction(block.text)]
    spoken, told = (sum(len(block.text) for block in some) for some in (speeches, plain))
    return len(speeches) >= 4 and len(speeches) * 2 >= len(plain) and spoken * 4 >= told


def speakers_of(blocks: list[Block]) -> tuple[str, ...]:
    """In order of first speech. "A GIRL" is "THE GIRL", and "JACK AND ALGERNON" is nobody new."""
    spellings: dict[str, Counter[str]] = {}
    for block in blocks:
        if block.speaker:
            spellings.setdefault(key(block.speaker), Counter())[block.speaker] += 1
    names = [counts.most_common(1)[0][0] for counts in spellings.values()]
    return tuple(name for name in names if not _is_chorus(name, set(spellings)))


def _is_chorus(name: str, known: set[str]) -> bool:
    members = re.split(r"(?i) and | & |, |、|/", name)
    together = key(name) in ("all", "both", "together", "omnes")
    return together or (len(members) > 1 and all(key(member) in known for member in members))


def _with_cues_inline(blocks: list[Block]) -> list[Block]:
    cues = [cue_of(block.text) if block.role == "text" else None for block in blocks]
    stops = Counter(cue.stop for cue in cues if cue)
    if not stops:
        return blocks
    stop = stops.most_common(1)[0][0]
    counts = Counter(cue.name for cue in cues if cue and (cue.stop == stop or cue.name.isupper()))
    capitals = sum(n for name, n in counts.items() if name.isupper()) * 2 > counts.total()
    if sum(n for n in counts.values() if n > 1) * 2 < counts.total():
        return blocks

    def speaks(name: str) -> bool:
        if capitals:
            return sum(map(str.isupper, name)) > sum(map(str.islower, name))
        # "Never. I won't." looks like a cue, and so does any Chinese phrase before a space.
        return counts[name] > 1 or stop not in (".", "")

    names = {name for name in counts if speaks(name)}
    return [
        replace(block, role="speech", speaker=cue.name) if cue and cue.name in names else block
        for block, cue in zip(blocks, cues, strict=True)
    ]


def _with_missed_cues(blocks: list[Block]) -> list[Block]:
    """Once the speakers are known, a name in capitals is a cue however it is set off."""
    names = {block.speaker for block in blocks if block.speaker.isupper()}
    if not names:
        return blocks
    either = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    opens = re.compile(rf"({either})[.:]?\s+{_SPOKEN}")
    if sum(bool(re.match(rf"(?:{either}) [A-Z][a-z]", block.text)) for block in blocks) >= 3:
        # Where cues have no stop as a habit, one who speaks only once has none either.
        opens = re.compile(rf"({either}|[A-Z]{{3,}}(?: [A-Z]{{2,}}){{0,4}})[.:]?\s+{_SPOKEN}")
    return [
        replace(block, role="speech", speaker=cue[1])
        if block.role == "text" and (cue := opens.match(block.text)) and not _STAGE.match(block.text)
        else block
        for block in _with_cues_above(blocks, names)
    ]


def _cues_above(blocks: list[Block], known: set[str]) -> list[tuple[str, str] | None]:
    """A shot or a signboard is in capitals too, but is not laid out as the speakers' cues are."""
    cues = [cue_alone(block.text.partition("\n")[0]) if block.role == "text" else None for block in blocks]
    if known:
        return [cue if cue and cue[0] in known else None for cue in cues]
    counts = Counter(cue[0] for cue in cues if cue)
    usual = [block for block, cue in zip(blocks, cues, strict=True) if cue and counts[cue[0]] > 1]
    if len(usual) * 2 < max(counts.total(), 1):
        return [None] * len(blocks)
    indent = median(block.indent for block in usual)
    attached = sum("\n" in block.text for block in usual) * 10 > len(usual) * 9

    def speaks(block: Block, name: str) -> bool:
        if indent > 8 > block.indent:
            return False
        alone = "\n" not in block.text
        return counts[name] > 1 or (name.isupper() and not (alone and (attached or block.text[-1] == ".")))

    return [cue if cue and speaks(block, cue[0]) else None for block, cue in zip(blocks, cues, strict=True)]


def _with_cues_above(blocks: list[Block], known: set[str]) -> list[Block]:
    """Cues on lines of their own, as in a screenplay or in verse drama."""
    cues = _cues_above(blocks, known)
    counts = Counter(cue[0] for cue in cues if cue)
    result: list[Block] = []
    index = 0
    while index < len(blocks):
        block, cue = blocks[index], cues[index]
        index += 1
        lines = block.text.split("\n")[1:]
        if not cue:
            result.append(block)
            continue
        while index < len(blocks) and blocks[index].role == "text" and all(map(_is_direction, lines[-3:])):
            following = cues[index]
            if following and counts[following[0]] > 1 and (lines or following[0].isupper()):
                break
            lines.append(blocks[index].text)
            index += 1
        result.append(speech(*cue, lines) if lines else block)
    return result


def _as_opera(blocks: list[Block]) -> list[Block]:
    found = [
        [
            cue
            for cue in _OPERA_CUE.finditer(one_line(block.text))
            if not _OPERA_SAME_SPEAKER.fullmatch(cue[1])
        ]
        if block.role == "text" and not block.text.isascii()
        else []
        for block in blocks
    ]
    plain = Counter(cue[1] for cues in found for cue in cues if len(cue[1]) <= 4)
    known = sorted((name for name, n in plain.items() if n > 1 and name == _opera_name(name, [])), key=len)
    if len(known) < 2:
        return blocks
    result: list[Block] = []
    for block, cues in zip(blocks, found, strict=True):
        text = one_line(block.text)
        edges = [*(cue.start() for cue in cues), len(text)]
        lead = text[: edges[0]]
        if lead and block.role == "text" and result and result[-1].speaker and not _STAGE.match(lead):
            result[-1] = replace(result[-1], text=f"{result[-1].text}\n{lead}")
        elif lead or not cues:
            result.append(replace(block, text=lead))
        for cue, end in zip(cues, edges[1:], strict=True):
            result.append(Block(text[cue.start() : end], "speech", speaker=_opera_name(cue[1], known)))
    return result


def _opera_name(cue: str, known: list[str]) -> str:
    """The speaker in a cue that also says what they do, such as 正旦做悲科，."""
    if names := [name for name in known if cue.startswith(name)]:
        return names[-1]
    match = _OPERA_NAME.match(cue.rpartition("扮")[2])
    return match[1] if match else cue[:2]


def _is_direction(text: str) -> bool:
    rest = _BRACKETED.sub("", _BRACKETED.sub("", text)).strip(" .\n")
    return not rest or rest[0] in _OPENERS or rest[-1] in _CLOSERS or bool(_STAGE.match(text))


def _with_continuations(blocks: list[Block]) -> list[Block]:
    """Where directions are in brackets, a bare paragraph is the last speaker going on."""
    text = [block.text for block in blocks if block.role == "text"]
    bracketed = sum(line[0] in _OPENERS and _is_direction(line) for line in text)
    bare = sum(not _is_direction(line) for line in text)
    names = tuple({block.speaker for block in blocks if block.speaker})
    groups: list[list[Block]] = []
    speaking = None
    for block in blocks:
        if block.role != "text" or _STAGE.match(block.text):
            speaking = len(groups) if block.speaker else None
        elif speaking is not None and not _is_direction(block.text):
            unfinished = speaking == len(groups) - 1 and not ends_sentence(groups[-1][-1].text)
            goes_on = bracketed * 3 >= bare and not cue_of(block.text) and not _acts(block.text, names)
            if goes_on or (unfinished and not block.apart and groups[-1][0].text[-1] < "\u2e80"):
                groups[speaking] += [*(b for group in groups[speaking + 1 :] for b in group), block]
                del groups[speaking + 1 :]
                continue
            speaking = None
        groups.append([block])
    return [replace(group[0], text="\n".join(block.text for block in group)) for group in groups]


def _acts(text: str, names: tuple[str, ...]) -> bool:
    """A direction without brackets, such as "MARA crosses to the door."."""
    return text.startswith(names) and bool(re.match(r"[\w. ]{1,30} [a-z]|[^\x00-\x7f]", text))
