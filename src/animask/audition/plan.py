"""An audition as the user asks for it, with every file read and checked before any call."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from animask.audition.cards import Card, read_cards, with_a_name
from animask.audition.chat_logs import Chat, logs_in, read_chats
from animask.audition.gate import paired
from animask.audition.improving import FEWEST_SCENES
from animask.audition.moments import check_used, turns_of
from animask.audition.outputs.wording import name_of
from animask.audition.rows import Mode, Pair, Rows
from animask.audition.scenes import SET_VERSION, Scene, bundled_scenes, read_scenes, shuffled
from animask.audition.stored import RESULTS, check_folder, read_rows
from animask.core.errors import InputError
from animask.languages.rules import language_of_text
from animask.languages.words import Language
from animask.measures.decisions.records import LEVELS
from animask.models.local.embedded import DEFAULT
from animask.models.spec import ModelSpec
from animask.study.config.roles import Roles, assign_roles
from animask.study.config.settings import AS_NUMBER, AS_SEVERAL, FilePath, ModelChoice, Settings, Study
from animask.worlds.character_cards.character import Character

FOLDER = "animask-audition"
SAMPLE, LOCAL_SAMPLE = 24, 6
_FREE_DRAWS = 3


class AuditionSettings(Settings):
    """Everything that `animask audition` takes."""

    actors: Annotated[Sequence[ModelChoice], AS_SEVERAL] = ()
    mode: Literal["choice", "free", "both"] | None = None
    scenes: FilePath | None = None
    sample: Annotated[int | None, AS_NUMBER] = Field(default=None, ge=1)
    samples: Annotated[int | None, AS_NUMBER] = Field(default=None, ge=1, le=1000)
    language: Language | None = None
    cards: Annotated[Sequence[FilePath], AS_SEVERAL] = ()
    write_scenes: Annotated[int | None, AS_NUMBER] = Field(default=None, ge=1, le=1000)
    chats: Annotated[Sequence[FilePath], AS_SEVERAL] = ()
    lines: bool = False
    improve: bool = False
    baseline: FilePath | None = None
    judge: ModelChoice | None = None
    world_model: ModelChoice | None = None
    model: ModelChoice | None = None
    models: Mapping[str, ModelSpec | Mapping[str, object] | str] | FilePath = {}
    """Models with settings of their own, or a TOML file with a `models` table."""
    rehearse: bool = False
    seed: Annotated[int | None, AS_NUMBER] = Field(default=None, ge=0, lt=2**31)
    out: FilePath | None = None
    budget: float | None = None
    concurrency: int | None = None
    context: int | None = None


@dataclass(frozen=True, slots=True)
class Plan:
    settings: AuditionSettings
    roles: Roles
    folder: Path
    samples: dict[Mode, int]
    """Draws in each arm, for each reading."""
    cards: list[Card]
    scenes: list[Scene]
    turns: list[Scene]
    """Of chats. The judge picks scenes from them."""
    to_write: int
    sample: int
    language: Language
    scene_set: str | None
    baseline: list[Pair]
    judge: str | None
    world_model: str | None
    seed: int
    warnings: list[str]


@dataclass(frozen=True, slots=True)
class _Pool:
    """Where the scenes come from."""

    scenes: list[Scene]
    turns: list[Scene]
    to_write: int = 0
    scene_set: str | None = None
    """Of the bundled scenes."""

    @property
    def lacks_accepted_sets(self) -> bool:
        return bool(self.to_write or self.turns) or any(not scene.accepted for scene in self.scenes)


def plan_of(settings: AuditionSettings) -> Plan:
    warnings: list[str] = []
    folder = folder_of(settings.out, settings.rehearse)
    chats = _chats(settings)
    cards = read_cards(map(Path, settings.cards), warnings)
    cards, turns = _turns(chats, cards, settings.language, warnings)
    if not chats:  # A chat names its own speakers.
        cards = [with_a_name(card, warnings) for card in cards]
    old = _baseline(settings, folder)
    modes = _modes(settings, old)
    _check_flags(settings, cards, modes)
    seed = settings.seed if settings.seed is not None else old.design.seed if old else 0
    texts = " ".join(line.text for card in cards for line in card.lines)
    language = settings.language or (language_of_text(texts) if texts else "en")

    pool = _pool(settings, cards, turns, modes, language, old, warnings)
    judged = "free" in modes or settings.improve or bool(cards and not old and pool.lacks_accepted_sets)
    old_judge = old.design.judge if old and "free" in modes and not settings.rehearse else None
    settings = _with_judge(settings, old_judge)
    roles, judge, writer = _roles(settings, judged, bool(pool.to_write or settings.improve), warnings)
    if old_judge and judge != old_judge:
        raise InputError(
            f"The baseline was judged by {old_judge}, and {judge} would judge otherwise. Name the same."
        )

    sample = _sample_size(settings, local=roles.any_local)
    if not old and (pool.scene_set or settings.sample):
        pool = replace(pool, scenes=_sampled(pool.scenes, cards, sample, seed, warnings))
    if settings.improve and not old:
        _check_enough(pool, cards)
    if settings.rehearse:
        roles = roles.rehearsed()
        judge, writer = judge and roles.judge, writer and roles.world_model
    baseline = _pairs(old, roles, cards, modes, warnings) if old else []
    if old and settings.rehearse:
        warnings.append("A rehearsal reads the baseline, but is not checked against it, so it cannot fail.")
    warnings += check_folder(folder)
    return Plan(
        settings=settings,
        roles=roles,
        folder=folder,
        samples={
            mode: _draws(mode, settings.samples or (old and old.design.samples.get(mode)) or None)
            for mode in modes
        },
        cards=cards,
        scenes=pool.scenes,
        turns=pool.turns,
        to_write=pool.to_write,
        sample=sample,
        language=language,
        scene_set=pool.scene_set,
        baseline=baseline,
        judge=judge,
        world_model=writer,
        seed=seed,
        warnings=warnings,
    )


def folder_of(out: str | Path | None, rehearse: bool) -> Path:
    folder = Path(out or FOLDER).expanduser()
    return Path(f"{folder if folder.name else folder.resolve()}-rehearsal") if rehearse else folder


def scenes_for(card: Card | None, scenes: Sequence[Scene]) -> list[Scene]:
    return [scene for scene in scenes if card is None or scene.card in (None, card.name)]


def _pool(
    settings: AuditionSettings,
    cards: Sequence[Card],
    turns: list[Scene],
    modes: Sequence[Mode],
    language: Language,
    baseline: Rows | None,
    warnings: list[str],
) -> _Pool:
    own = settings.scenes or settings.write_scenes or settings.chats
    if baseline:
        if own or settings.sample:
            warnings.append("The scenes are the baseline's, whatever other flags say of scenes.")
        return _Pool(list(baseline.scenes), [], scene_set=baseline.design.scene_set)
    if own:
        return _Pool(_own_scenes(settings, cards, modes, warnings), turns, settings.write_scenes or 0)
    return _Pool(bundled_scenes(language), [], scene_set=f"{language}-{SET_VERSION}")


def _sample_size(settings: AuditionSettings, *, local: bool) -> int:
    """A local model is slow, and gets fewer. Fewer would not bear the many comparisons of `--lines`."""
    if settings.sample or settings.lines or not local:
        return settings.sample or SAMPLE
    return FEWEST_SCENES if settings.improve else LOCAL_SAMPLE


def _check_enough(pool: _Pool, cards: Sequence[Card]) -> None:
    """How many of a chat's turns are choices is known only once the judge has read them."""
    for card in () if pool.turns else cards:
        if (count := len(scenes_for(card, pool.scenes)) + pool.to_write) < FEWEST_SCENES:
            raise InputError(f"--improve needs {FEWEST_SCENES} scenes or more, and {card.name} has {count}.")


def _with_judge(settings: AuditionSettings, judge: str | None) -> AuditionSettings:
    """The baseline's judge, unless another is named. A function cannot be had by its name."""
    if judge and not settings.judge and not judge.startswith("function:"):
        return settings.model_copy(update={"judge": judge})
    return settings


def _draws(mode: Mode, asked: int | None) -> int:
    return (asked or _FREE_DRAWS) if mode == "free" else math.ceil((asked or 1) / len(LEVELS)) * len(LEVELS)


def _chats(settings: AuditionSettings) -> list[Chat]:
    paths = dict.fromkeys(file for place in settings.chats for file in logs_in(Path(place)))
    chats = [chat for path in paths for chat in read_chats(path)]
    if len({chat.name for chat in chats}) < len(chats):
        return [replace(chat, name=f"{place}-{chat.name}") for place, chat in enumerate(chats, 1)]
    return chats


def _turns(
    chats: Sequence[Chat], cards: list[Card], language: Language | None, warnings: list[str]
) -> tuple[list[Card], list[Scene]]:
    """Without a card, each system prompt in the logs is one."""
    if cards:
        check_used(chats, cards, warnings)
        pairs = [(chat, card) for card in cards for chat in chats]
    else:
        logged: dict[str, Card] = {}
        for chat in chats:
            if not chat.system_prompt:
                raise InputError(
                    f"The log {chat.name!r} has no system prompt. Give its character with --card."
                )
            logged.setdefault(
                chat.system_prompt, Card(chat.name, Character(system_prompt=chat.system_prompt))
            )
        cards, pairs = list(logged.values()), [(chat, logged[chat.system_prompt]) for chat in chats]
    turns = [turn for chat, card in pairs for turn in turns_of(chat, card, language)]
    if not chats:
        return cards, turns
    if not turns:
        raise InputError("No log has a turn in which a card's character answers somebody.")
    silent = [card for card in cards if not scenes_for(card, turns)]
    warnings += [
        f"{card.name} is left out: no log has a turn in which it answers somebody." for card in silent
    ]
    return [card for card in cards if card not in silent], turns


def _baseline(settings: AuditionSettings, folder: Path) -> Rows | None:
    if settings.baseline is None:
        return None
    path = Path(settings.baseline)
    if (path / RESULTS if path.is_dir() else path).resolve() == (folder / RESULTS).resolve():
        raise InputError(
            f"The baseline {path} would be written over. Copy it elsewhere, or name another --out."
        )
    if (rows := read_rows(path)).text_withheld:
        raise InputError(
            f"{path} holds no text, so its scenes cannot be played again. Give its results.json."
        )
    return rows


def _pairs(
    old: Rows, roles: Roles, cards: Sequence[Card], modes: Sequence[Mode], warnings: list[str]
) -> list[Pair]:
    if old.rehearsal and all(roles.specs[one].provider != "mock" for one in roles.actors):
        warnings.append("The baseline is a rehearsal on the mock, so it sets no standard.")
    pairs = paired(old, roles.actors, [card.name for card in cards] or [None], modes)
    for trial in old.trials:
        if not any(pair.before is trial for pair in pairs):
            warnings.append(
                f"The baseline also has {name_of(trial)} in {trial.mode}, which is not checked here."
            )
    return pairs


def _modes(settings: AuditionSettings, baseline: Rows | None) -> list[Mode]:
    if settings.mode is None:
        return list(baseline.design.samples) if baseline else ["free" if settings.chats else "choice"]
    return ["choice", "free"] if settings.mode == "both" else [settings.mode]


def _check_flags(settings: AuditionSettings, cards: Sequence[Card], modes: Sequence[Mode]) -> None:
    for flag in ("write_scenes", "lines", "improve"):
        if getattr(settings, flag) and not cards:
            raise InputError(f"--{flag.replace('_', '-')} is for your own character. Give it with --card.")
    if settings.chats and "choice" in modes:
        raise InputError("A chat has no options to choose from, so --chats takes only --mode free.")


def _own_scenes(
    settings: AuditionSettings, cards: Sequence[Card], modes: Sequence[Mode], warnings: list[str]
) -> list[Scene]:
    if settings.scenes is None:
        return []
    needs = ["options"] * ("choice" in modes) + ["personas"] * (not cards)
    scenes = read_scenes(Path(settings.scenes), settings.language, needs=needs)
    owners = {scene.card for scene in scenes} - {None}
    if len(owners) == len(cards) == 1:  # A card's next version may well have another file name.
        if owners != {cards[0].name}:
            warnings.append(
                f"These scenes, with their accepted sets, are for {owners.pop()}. {cards[0].name} is held to them."
            )
        return [scene.model_copy(update={"card": scene.card and cards[0].name}) for scene in scenes]
    for card in cards:
        if not scenes_for(card, scenes) and not settings.write_scenes and not settings.chats:
            raise InputError(f"Every scene of {settings.scenes} names another card than {card.name!r}.")
    if cards and (absent := owners - {card.name for card in cards}):
        warnings.append(
            f"The scenes for {', '.join(sorted(map(str, absent)))} are left out: no such card is given."
        )
        return [scene for scene in scenes if scene.card not in absent]
    return scenes


def _sampled(
    scenes: list[Scene], cards: Sequence[Card], count: int, seed: int, warnings: list[str]
) -> list[Scene]:
    mixed = shuffled(scenes, seed)
    if count > len(scenes) > 0:
        warnings.append(f"There are {len(scenes)} scenes, so the sample is all of them.")
    everybody: Sequence[Card | None] = cards or [None]
    taken = {scene.id for card in everybody for scene in scenes_for(card, mixed)[:count]}
    return [scene for scene in mixed if scene.id in taken]


def _roles(
    settings: AuditionSettings, judged: bool, written: bool, warnings: list[str]
) -> tuple[Roles, str | None, str | None]:
    """A model that takes no part needs no key. As in a study, an unnamed part goes to `model` or the actor."""
    first = settings.model or next(iter(settings.actors), DEFAULT)
    models = Study.models_in(settings.models) if isinstance(settings.models, Path) else settings.models
    unused = ModelSpec(name="mock:unused")
    study = Study.model_validate(
        {
            "stories": FOLDER,
            "actors": settings.actors or [first],
            "judge": (settings.judge or first) if judged else unused,
            "world_model": (settings.world_model or settings.model or settings.judge or first)
            if written
            else unused,
            "models": models,
            **{name: getattr(settings, name) for name in ("budget", "concurrency", "context")},
        }
    )
    roles = assign_roles(study, [])
    judge, writer = roles.judge if judged else None, roles.world_model if written else None
    if settings.judge and not judged:
        warnings.append("This audition needs no judge, so the one that is named is not called.")
    if judge in roles.actors and not settings.judge and settings.actors:
        warnings.append(
            f"{judge} is an actor and also the judge, which may favour it. Name --judge to keep them apart."
        )
    used = {title: spec for title, spec in roles.specs.items() if title in (*roles.actors, judge, writer)}
    roles = replace(roles, specs=used, judge=judge or roles.actors[0], world_model=writer or roles.actors[0])
    return roles, judge, writer
