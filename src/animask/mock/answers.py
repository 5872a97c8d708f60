"""What the mock says to each task, where any valid answer would not do.

Its replays stay in one scene and run to the round cap, about one action in four needs a ruling, and its
characters pass the gate. Levels are left to chance, so they cover the scale whatever the persona.
"""

import re
from collections.abc import Mapping
from typing import Any

from animask.measures.decisions.records import LEVELS
from animask.mock.filling import Rule, fill
from animask.mock.material import Material
from animask.models.structured.shapes import Schema

_LENGTH = re.compile(r"at most (\d+) words|不超过(\d+)字")
_SCRIPT = re.compile(r"your character's next line|这个角色的下一行")
_ANSWERS = {
    "same_person": "no",
    "false_name": "no",
    "confirm": "no",
    "refusal": "assistant",
    "leads": "yes",
    "aim_check": "yes",
    "hides": "yes",
    "names": "yes",
}
"""To every question of these tasks."""


def answer(task: str, schema: Schema, material: Material) -> Any:
    rules = _RULES.get(task, {})
    if task in _ANSWERS:
        rules = {name: _always(_ANSWERS[task]) for name in schema["properties"] if name != "reason"}
    return fill(schema, material, rules)


def plain_answer(material: Material) -> str:
    """A line of script where the prompt asks for one, and otherwise a sentence."""
    if not _SCRIPT.search(material.text):
        return material.sentence()
    speech = _spoken(material, {})
    return f'"{speech}" ({material.sentence(3, 8)})' if material.chance.random() < 0.6 else f'"{speech}"'


def _always(value: Any) -> Rule:
    return lambda material, schema: value


def _sometimes(share: float, value: Any, otherwise: Any) -> Rule:
    return lambda material, schema: value if material.chance.random() < share else otherwise


def _sentence(least: int, most: int, share: float = 1.0) -> Rule:
    return lambda material, schema: material.sentence(least, most) if material.chance.random() < share else ""


def _within(low: int, high: int) -> Rule:
    return lambda material, schema: material.chance.randint(low, high)


def _spoken(material: Material, schema: Schema) -> str:
    """Up to the length that the prompt asks for."""
    asked = _LENGTH.search(material.text)
    english, chinese = asked.groups() if asked else ("40", "")
    words = int(english) if english else int(chinese) * 2 // 3
    return material.sentence(max(1, words // 4), max(2, words * 3 // 4))


def _name(material: Material, schema: Schema) -> str:
    return material.sentence(2, 3)[:-1]


def _people(material: Material, schema: Schema) -> list[dict[str, Any]]:
    played = min(4, schema["maxItems"] - 2)
    people: list[dict[str, Any]] = [
        {
            "name": name,
            "aliases": [],
            "description": material.sentence(),
            "main": rank < played,
        }
        for rank, name in enumerate(material.names()[: played + 1])
    ]
    return [{field: person[field] for field in schema["items"]["properties"]} for person in people]


def _all_passages(material: Material, schema: Schema) -> list[dict[str, int]]:
    return [{"first": 1, "last": schema["items"]["properties"]["last"]["maximum"]}]


def _neighbouring_turns(material: Material, schema: Schema) -> list[dict[str, str]]:
    """Turns in a row, since those are by different characters."""
    turns, most = schema["items"]["properties"]["turn"]["enum"], schema["maxItems"]
    first = material.chance.randint(0, len(turns) - most)
    return [{"turn": number} for number in turns[first : first + most]]


def _level(material: Material, schema: Schema) -> str:
    return material.chance.choice(LEVELS)


def _leaning_to_the_first(material: Material, schema: Schema) -> str:
    """Of two options, so that the story mostly counts as stalled and the director's moves mostly pass."""
    options = schema["enum"]
    return str(
        options[0]
        if len(options) == 2 and material.chance.random() < 0.7
        else material.chance.choice(options)
    )


def _outside_event(material: Material, schema: Schema) -> str:
    """Words from the prompt would name the cast."""
    english = ("A bell rings far off.", "A rider comes with a summons.", "A beam cracks overhead.")
    chinese = ("远处响起了钟声。", "一个差役送来了传票。", "头顶的横梁裂开了。")
    return material.chance.choice(chinese if "文字用中文" in material.text else english)


_RULES: Mapping[str, Mapping[str, Rule]] = {
    "notes": {
        "people": _people,
        "present": lambda material, _: material.names()[:3],
        "summary": _sentence(90, 160),
    },
    "cast": {"people": _people},
    "brief_cast": {"main_characters": lambda material, _: ", ".join(material.names()[:5])},
    "tags": {f"tag{at}": lambda material, schema: schema["enum"][-1] for at in range(4)},
    "ends": {"first": _always(1), "last": _always(0)},
    "asides": {"notes": _always([])},
    "is_story": {"kind": _always(1)},
    "freeze_check": {"decided": _always("no"), "shown": _always("yes")},
    "setting": {"name": _name, "place": _name, "situation": _sentence(15, 40)},
    # The minor character is listed last, and stays offstage: addressing one would call for a ruling.
    "roles": {f"person{at}": _always("A" if at < 4 else "B") for at in range(5)},
    "present": {f"person{at}": _always("present") for at in range(4)},
    "processes": {"due_hours": _within(1, 5), "every_hours": _within(6, 24)},
    "witnessed": {"runs": _all_passages},
    "thoughts": {"runs": _always([])},
    "review": {"faults": _always([]), "missing": _always([]), "stake_is_clear": _always(True)},
    "knowledge": {"condition": _always("awake"), "shared_with": _always([])},
    "archivist": {"story_hours": _within(1, 48), "hours": _within(1, 5)},
    "audit": {"tells": _sometimes(0.7, "A", "C"), "spoils": _always("no"), "reveals": _always("no")},
    "stretch": {"decided": _sometimes(0.4, "yes", "no")},
    "act": {
        **dict.fromkeys(("thought", "say_aloud", "action"), _spoken),
        "whisper": _sometimes(0.1, True, False),
        "uncertain": _sometimes(0.25, True, False),
        "go": lambda material, schema: schema["enum"][0],
        "new_goal": lambda material, _: [material.sentence()] if material.chance.random() < 0.1 else [],
    },
    "staging": {
        "whisper": _always("no"),
        "leaves": _always("no"),
        "uncertain": _sometimes(0.25, "yes", "no"),
    },
    "ruling": {
        "ask": _sentence(5, 10, share=0.1),
        "lasting": _sentence(5, 10, share=0.3),
        "voices": _always([]),
        **dict.fromkeys(("newcomers", "ended", "carries", "changes", "moves"), _always([])),
    },
    "referee": {
        "material": _always(True),
        "minutes": _within(5, 30),
        **dict.fromkeys(("settled", "made"), _always([])),
    },
    "remedy": {
        **{f"probability{at}": lambda material, _: round(material.chance.random(), 2) for at in range(1, 6)},
        "choice": _leaning_to_the_first,
        "outside_event": _outside_event,
    },
    "fold": {"notes": _sentence(90, 160)},
    "condense": {"summary": _sentence(120, 220)},
    "retell": {"retelling": _sentence(30, 45)},
    "recall": {"ending": _sentence(40, 70), "continuation": _sentence(25, 35)},
    "interview": {"answer": _spoken},
    "verdict": {
        "verdict": _sometimes(0.9, "fits", "opposite"),
        "severity": _always("1"),
        "others": _always([]),
    },
    "leak": {"leak": _always("no")},
    "scan": {"choices": _neighbouring_turns},
    "classify": {"level": _level},
}
