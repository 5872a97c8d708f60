"""The steps of an audition, from its plan to its rows. It writes no file."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import count
from typing import TypeVar

from animask.audition.accepted import accepted_levels
from animask.audition.cards import Card
from animask.audition.figures import chooses_by_position
from animask.audition.improving import FEWEST_SCENES, Improver
from animask.audition.moments import find_choices
from animask.audition.plan import Plan, scenes_for
from animask.audition.playing import Persona, Player, personas_of, reading_of
from animask.audition.prompts import Casting
from animask.audition.rows import Design, Edit, LeftOut, Mode, Played, ReadBy, Rows, Trial, Usage
from animask.audition.scene_writing import write_scene
from animask.audition.scenes import Scene
from animask.core.concurrency import gather
from animask.core.errors import InputError
from animask.measures.decisions.records import Level
from animask.models.model import MOCK_FINGERPRINT, Model, Reply, Request
from animask.version import VERSION
from animask.worlds.character_cards.character import Character

T = TypeVar("T")
Accepted = Mapping[str, tuple[Level, ...]]
"""By scene."""
Progress = Callable[[str, int, int], None]
"""Takes the step's name, and how many of how many scenes are done."""

_SCENES_AT_ONCE = 32


class _Recorded:
    """Keeps each reply once, for its price and its server's name."""

    def __init__(self, model: Model) -> None:
        self._model, self.name, self.traits = model, model.name, model.traits
        self.replies: dict[str, Reply] = {}

    async def complete(self, request: Request) -> Reply:
        reply = await self._model.complete(request)
        self.replies[reply.key] = reply
        return reply


def _cost(replies: Iterable[Reply]) -> float | None:
    costs = [reply.cost for reply in replies]
    return None if None in costs else round(sum(filter(None, costs)), 9)


class Auditioner:
    def __init__(self, plan: Plan, models: Mapping[str, Model], progress: Progress = lambda *_: None) -> None:
        self._plan, self._progress = plan, progress
        self._models = {title: _Recorded(model) for title, model in models.items()}
        self._judge = self._models[plan.roles.judge]
        # A local model reads a scene's shared beginning once only if that scene's calls come together.
        self._places = asyncio.Semaphore(1 if plan.roles.any_local else _SCENES_AT_ONCE)
        self._read_by: dict[str, ReadBy] = {}
        self._warnings = list(plan.warnings)
        self.edited: dict[str, Character] = {}
        """By card, after `run`."""

    async def write_scenes(self) -> list[Scene]:
        """With the accepted set of each, for the user to edit."""
        plan, writer = self._plan, self._models[self._plan.roles.world_model]
        scenes: list[Scene] = []
        for card in plan.cards if plan.to_write else ():
            write = partial(write_scene, writer, card, language=plan.language, seed=plan.seed)
            written = await self._each(f"Writing scenes for {card.name}", write, range(plan.to_write))
            own = [scene for scene in written if scene]
            if not own:
                raise InputError(
                    f"{writer.name} wrote no usable scene for {card.name}. Name another --world-model."
                )
            if lost := plan.to_write - len(own):
                self._warnings.append(f"{lost} of the scenes written for {card.name} could not be used.")
            accepted = await self._accepted(card, own, warn=False)
            scenes += [scene.model_copy(update={"accepted": accepted.get(scene.id, ())}) for scene in own]
        if taken := {scene.id for scene in scenes} & {scene.id for scene in plan.scenes}:
            raise InputError(
                f"{plan.settings.scenes} has a scene {min(taken)!r} already. Leave out --write-scenes."
            )
        return scenes

    async def run(self, written: Sequence[Scene] = ()) -> Rows:
        plan = self._plan
        scenes = [*plan.scenes, *written, *await self._from_chats()]
        trials: list[Trial] = []
        left_out: list[LeftOut] = []
        edits: list[Edit] = []
        cards: Sequence[Card | None] = plan.cards or [None]
        if "free" in plan.samples and self._judge.traits.small:
            self._warnings.append(
                f"{plan.judge} is a small judge, and reads narrated answers badly. Do not choose a model by these "
                "figures for free play: name a larger --judge."
            )
        for card in cards:
            # Against a baseline, each trial takes its own scenes and accepted sets from there.
            own = scenes if plan.baseline else scenes_for(card, scenes)
            accepted = await self._accepted(card, own) if card and not plan.baseline else {}
            keys = [(actor, mode) for actor in plan.roles.actors for mode in plan.samples]
            sets = {key: self._in_baseline(*key, card) or accepted for key in keys}
            played = await self._for_actors(
                partial(self._trial, *key, card, own, sets[key], card.character if card else None)
                for key in keys
            )
            trials += played
            readable = [trial for trial in played if not chooses_by_position(trial)]
            if card and plan.settings.lines:
                left_out += await self._lines(card, own, readable)
            if card and plan.settings.improve:
                if any(len(trial.scenes) >= FEWEST_SCENES for trial in readable):
                    edits.append(await self._improve(card, own, readable))
                else:
                    self._warnings.append(
                        f"{card.name} is not improved: that needs {FEWEST_SCENES} scenes, played by an actor that "
                        "does not choose by position."
                    )
        return self._rows(scenes, trials, left_out, edits)

    async def _each(self, step: str, work: Callable[..., Awaitable[T]], items: Sequence[object]) -> list[T]:
        done = 0

        async def one(item: object) -> T:
            nonlocal done
            async with self._places:
                if not done:
                    self._progress(step, 0, len(items))
                result = await work(item)
            done += 1
            self._progress(step, done, len(items))
            return result

        return await gather(*map(one, items))

    async def _for_actors(self, work: Iterable[Callable[[], Awaitable[T]]]) -> list[T]:
        if self._plan.roles.any_local:
            return [await one() for one in work]
        return await gather(*(one() for one in work))

    async def _from_chats(self) -> list[Scene]:
        plan, scenes = self._plan, []
        for card in plan.cards if plan.turns else ():
            turns = scenes_for(card, plan.turns)
            found = await find_choices(self._judge, turns, plan.sample, plan.seed)
            told = f"The judge read {found.examined} of {card.name}'s {len(turns)} turns"
            if found.unanswered:
                self._warnings.append(f"{told}, and gave no answer for {found.unanswered}.")
            if not found.scenes:
                self._warnings.append(f"{told}, and found none at which the character faced a choice.")
            scenes += found.scenes
        return scenes

    async def _accepted(self, card: Card, scenes: Sequence[Scene], *, warn: bool = True) -> Accepted:
        async def ask(scene: Scene) -> tuple[Level, ...]:
            casting = Casting.of(scene, card.character)
            return await accepted_levels(self._judge, casting, card.character, self._plan.seed)

        open_ones = [scene for scene in scenes if not scene.accepted]
        answers = await self._each(f"Judging what {card.name} implies", ask, open_ones)
        if warn and (lost := answers.count(())):
            self._warnings.append(
                f"{lost} scenes are left out for {card.name}: the judge gave no accepted set."
            )
        judged = {scene.id: levels for scene, levels in zip(open_ones, answers, strict=True)}
        return {scene.id: levels for scene in scenes if (levels := scene.accepted or judged[scene.id])}

    def _in_baseline(self, actor: str, mode: Mode, card: Card | None) -> Accepted | None:
        key = (actor, card and card.name, mode)
        pair = next(
            (one for one in self._plan.baseline if (one.actor, one.card, one.before.mode) == key), None
        )
        return _accepted_in(pair.before) if pair else None

    def _player(self, actor: Model, mode: Mode, card: Card | None) -> Player:
        read_by = self._read_by.get(actor.name, "samples") if mode == "choice" else "samples"
        return Player(
            actor, self._judge, mode, read_by, self._plan.samples[mode], self._plan.seed, bool(card)
        )

    async def _trial(
        self,
        actor: str,
        mode: Mode,
        card: Card | None,
        scenes: Sequence[Scene],
        accepted: Accepted,
        text: Character | None,
        variant: str = "",
    ) -> Trial:
        """`text` is the card or an edit of it. An edit is named by `variant`, and needs no default arm."""

        def cast(scene: Scene) -> tuple[Casting, list[Persona]]:
            casting = Casting.of(scene, card.character if card else None)
            return casting, [(text, accepted[scene.id])] if text else personas_of(scene)

        async def play(scene: Scene) -> Played:
            return await player.play(*cast(scene), default=not variant)

        own = [scene for scene in scenes if scene.id in accepted or not (card or accepted)]
        if own and mode == "choice" and actor not in self._read_by:
            casting, personas = cast(own[0])
            model = self._models[actor]
            self._read_by[actor] = await reading_of(
                model, casting, [one for one, _ in personas], self._plan.seed
            )
            if model.traits.probabilities and self._read_by[actor] == "samples":
                self._warnings.append(
                    f"{actor} writes other answers than its probabilities give, so it is sampled."
                )
        recorded = _Recorded(self._models[actor])
        player = self._player(recorded, mode, card)
        step = ", ".join(filter(None, (actor, card.name if card else "", variant, mode)))
        played = await self._each(step, play, own)
        return Trial(
            actor=actor,
            card=card.name if card else None,
            mode=mode,
            read_by=player.read_by,
            scenes=tuple(played),
            cost=_cost(recorded.replies.values()),
        )

    def _again(
        self, whole: Trial, card: Card, scenes: Sequence[Scene], text: Character, variant: str
    ) -> Callable[[], Awaitable[Trial]]:
        return partial(self._trial, whole.actor, whole.mode, card, scenes, _accepted_in(whole), text, variant)

    async def _lines(self, card: Card, scenes: Sequence[Scene], trials: Sequence[Trial]) -> list[LeftOut]:
        cases = [(whole, number, line) for whole in trials for number, line in enumerate(card.lines, 1)]
        played = await self._for_actors(
            self._again(whole, card, scenes, card.edited(without=[line]), f"without line {number}")
            for whole, number, line in cases
        )
        return [
            LeftOut(number=number, text=line.text, trial=trial)
            for (_, number, line), trial in zip(cases, played, strict=True)
        ]

    async def _improve(self, card: Card, scenes: Sequence[Scene], trials: Sequence[Trial]) -> Edit:
        tries = count(1)

        async def replay(text: Character, some: Sequence[Scene]) -> list[Trial]:
            variant = f"edited, try {next(tries)}"
            return await self._for_actors(self._again(whole, card, some, text, variant) for whole in trials)

        played = {one.scene for trial in trials for one in trial.scenes}
        players = {trial.actor: self._player(self._models[trial.actor], trial.mode, card) for trial in trials}
        edit, self.edited[card.name] = await Improver(
            card=card,
            scenes=[scene for scene in scenes if scene.id in played],
            originals=trials,
            players=list(players.values()),
            writer=self._models[self._plan.roles.world_model],
            judge=self._judge,
            replay=replay,
            seed=self._plan.seed,
        ).run()
        return edit

    def _rows(
        self,
        scenes: Sequence[Scene],
        trials: Sequence[Trial],
        left_out: Sequence[LeftOut],
        edits: Sequence[Edit],
    ) -> Rows:
        plan = self._plan
        replies = [reply for model in self._models.values() for reply in model.replies.values()]
        served = {
            title: ", ".join(
                sorted({f"{one.served} {one.fingerprint}".strip() for one in model.replies.values()})
            )
            for title, model in self._models.items()
        }
        return Rows(
            rehearsal=any(reply.fingerprint == MOCK_FINGERPRINT for reply in replies),
            design=Design(
                version=VERSION,
                seed=plan.seed,
                samples=plan.samples,
                scene_set=plan.scene_set,
                judge=plan.judge,
                world_model=plan.world_model,
                served=served,
            ),
            scenes=tuple(scenes),
            trials=tuple(trials),
            left_out=tuple(left_out),
            edits=tuple(edits),
            baseline=() if plan.settings.rehearse else tuple(plan.baseline),  # The mock would only fail.
            usage=Usage(
                prompt_tokens=sum(reply.usage.prompt for reply in replies),
                completion_tokens=sum(reply.usage.completion for reply in replies),
                cost=_cost(replies),
            ),
            warnings=tuple(self._warnings),
        )


def _accepted_in(trial: Trial) -> Accepted:
    return {played.scene: played.arms[0].accepted for played in trial.scenes}
