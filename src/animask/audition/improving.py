"""A better card: edits are proposed and picked on one half of the scenes, and tested on the other."""

import json
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from animask.audition import figures
from animask.audition.cards import Card, Line
from animask.audition.figures import gaps, mean_of, terms
from animask.audition.playing import Player
from animask.audition.prompts import Casting
from animask.audition.results import Improvement
from animask.audition.rows import Edit, Trial
from animask.audition.scenes import Said, Scene, shuffled
from animask.core.concurrency import gather
from animask.core.records import Unmeasured
from animask.core.seeds import derive
from animask.models.model import Model
from animask.models.prompting import Prompt, prompt_file
from animask.models.structured.asking import Task
from animask.models.structured.choosing import Question, choose_one
from animask.models.structured.shapes import Shape, about, between
from animask.stats.figure import SHARE, Figure
from animask.worlds.character_cards.character import PERSONA_FIELDS, Character
from animask.worlds.character_cards.reading import card_fields

FEWEST_SCENES = 12
"""With fewer, even a gain in every held-out scene could be chance."""
_MISSES_SHOWN = 8
_SMALL_TALK_TOKENS = 150

Replay = Callable[[Character, Sequence[Scene]], Awaitable[list[Trial]]]
"""Plays another text of the card with every actor, against the original's accepted sets."""


class _Proposal(Shape):
    """One text is asked for at a time. A small model answers a field's name, and to "add" it adds a scar."""

    what_they_do_when_cornered: str = ""
    why_they_act_so_under_pressure: str = ""
    their_rule_in_a_conflict: str = ""
    remove: tuple[int, ...] = ()


_WAYS = tuple(name for name in _Proposal.model_fields if name != "remove")
_TASK = Task("audition_edit", _Proposal, room=300)


@dataclass(frozen=True, slots=True)
class Improver:
    card: Card
    scenes: Sequence[Scene]
    originals: Sequence[Trial]
    players: Sequence[Player]
    writer: Model
    judge: Model
    replay: Replay
    seed: int

    async def run(self) -> tuple[Edit, Character]:
        mixed = shuffled(self.scenes, self.seed, "halves")
        seen, held_out = mixed[::2], mixed[1::2]
        proposals = await self._propose(seen)
        best, most = None, 0.0
        for added, removed in proposals:
            tried = await self.replay(self.card.edited(without=removed, added=added), seen)
            if (gain := _gain(tried, self.originals).value or 0.0) > most:
                best, most = (added, removed), gain
        if best is None:
            return Edit(card=self.card.name, proposed=len(proposals)), self.card.character
        edited = self.card.edited(without=best[1], added=best[0])
        edit = Edit(
            card=self.card.name,
            proposed=len(proposals),
            added=best[0],
            removed=tuple(line.text for line in best[1]),
            trials=tuple(await self.replay(edited, held_out)),
            fit=await self._fit(edited),
        )
        return edit, edited

    async def _propose(self, seen: Sequence[Scene]) -> list[tuple[tuple[str, ...], tuple[Line, ...]]]:
        if not (misses := self._misses(seen)):
            return []
        words = prompt_file("audition", "improve", seen[0].language)
        # The lorebook and the note are kept as they are, in the file's own layout.
        lines = [line for line in self.card.lines if line.field in PERSONA_FIELDS]
        casting = Casting.of(seen[0], self.card.character)
        case = Prompt(
            (words("instructions"), words("card", lines=[casting.filled(line.text) for line in lines])),
            (words("misses", misses=misses),),
        )
        wanted = Counter(miss["asked"] for miss in misses).most_common(1)[0][0]
        numbers = {"maxItems": 2, "items": {"type": "integer", **between(1, max(1, len(lines)))}}

        async def proposal(way: str) -> tuple[tuple[str, ...], tuple[Line, ...]]:
            removes = way == _WAYS[-1]  # A small model takes out as many lines as it may.
            limits = {**dict.fromkeys(_WAYS), way: about(90), "remove": numbers if removes else None}
            task = words(way, name=casting.name, wanted=wanted)
            question = words("ask", name=casting.name, way=way, task=task, removes=removes)
            answer = await _TASK.ask(self.writer, case.then(question), limits, seed=self.seed)
            if isinstance(answer, Unmeasured):
                return (), ()
            added = " ".join(getattr(answer, way).split())
            removed = tuple(line for number, line in enumerate(lines, 1) if number in answer.remove)
            return (added,) if added else (), removed

        proposals = await gather(*map(proposal, _WAYS))
        return [one for one in dict.fromkeys(proposals) if any(one)]

    def _misses(self, seen: Sequence[Scene]) -> list[dict[str, str | None]]:
        """The worst first. No option is shown, so that an edit cannot simply name the right one."""
        scenes = {scene.id: scene for scene in seen}
        arms = [
            (share, played.scene, arm)
            for trial in self.originals
            for played in trial.scenes
            for arm in played.arms
            if played.scene in scenes
            and (share := figures.in_character(arm, played)) is not None
            and share < 0.8
        ]
        worst = {scene: arm for _, scene, arm in sorted(arms, key=lambda one: -one[0])}
        return [
            {
                "situation": Casting.of(scenes[scene], self.card.character).situation,
                "asked": arm.accepted[0],
                "played": figures.commonest([one for one in arm.answers if one.level not in arm.accepted]),
            }
            for scene, arm in reversed(worst.items())
        ][:_MISSES_SHOWN]

    async def _fit(self, edited: Character) -> tuple[tuple[float, float], ...]:
        """An edit can win the scenes by making somebody else of the character. Small talk shows that."""
        first = Casting.of(self.scenes[0], self.card.character)
        language = first.scene.language
        words = prompt_file("audition", "improve", language)
        described = first.words("described", name=first.name, persona=first.persona(self.card.character))

        async def fits(player: Player, character: Character, asked: str) -> float | None:
            history = (Said(role="user", text=asked),)
            talk = Scene(
                id=str(derive(0, asked)), language=language, who=first.name, situation="", history=history
            )
            answer = await player.spoken(Casting(talk, first.name), character, 0, room=_SMALL_TALK_TOKENS)
            if answer.lost:
                return 0.0 if answer.lost in ("refused", "filtered") else None
            case = Prompt(
                (words("judging"), described), (words("talk", asked=asked, answer=answer.text),), one_off=True
            )
            question = Question("fits", words("fits", name=first.name))
            found = await choose_one(self.judge, "audition_fit", case, question, language, seed=self.seed)
            return None if isinstance(found, Unmeasured) else found.odds("yes")

        async def before_and_after(asked: str) -> tuple[float, float] | None:
            texts = (self.card.character, edited)
            both = [await gather(*(fits(player, text, asked) for text in texts)) for player in self.players]
            whole = [(old, new) for old, new in both if old is not None and new is not None]
            if not whole:
                return None
            return sum(old for old, _ in whole) / len(whole), sum(new for _, new in whole) / len(whole)

        return tuple(filter(None, await gather(*map(before_and_after, words("questions").splitlines()))))


def _gain(edited: Sequence[Trial], originals: Sequence[Trial]) -> Figure:
    keys = {trial.key for trial in edited}
    before = terms((trial for trial in originals if trial.key in keys), figures.delivered)
    return mean_of(gaps(terms(edited, figures.delivered), before), SHARE.difference)


def improvement_of(edit: Edit, trials: Sequence[Trial]) -> Improvement:
    gain = _gain(edit.trials, trials)
    # Scenes that all agree have a wide interval by design, so there the sign test decides.
    agreed = gain.method == "unanimous" and (gain.value or 0) > 0 and 0.5**gain.stories < 0.025
    changes = {str(place): [after - before] for place, (before, after) in enumerate(edit.fit)}
    return Improvement(
        card=edit.card,
        proposed=edit.proposed,
        added=edit.added,
        removed=edit.removed,
        gain=gain,
        fit=mean_of(changes, SHARE.difference),
        holds=agreed or (gain.low or 0) > 0,
        file=edit.file,
    )


def as_file(card: Card, edited: Character) -> tuple[str, str]:
    """A suffix and a text. A card keeps every field that the edit did not touch."""
    fields = card_fields(card.path) if isinstance(card.path, Path) else None
    if fields is None:
        return ".txt", edited.system_prompt + "\n"
    changed = [name for name in PERSONA_FIELDS if getattr(edited, name) != getattr(card.character, name)]
    data = {**fields, **{name: getattr(edited, name) for name in changed}}
    version = 3 if "group_only_greetings" in data else 2
    whole = {"spec": f"chara_card_v{version}", "spec_version": f"{version}.0", "data": data}
    return ".json", json.dumps(whole, ensure_ascii=False, indent=2).encode(errors="replace").decode() + "\n"
