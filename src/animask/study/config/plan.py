"""A study's settings, checked and resolved into what will be run. It needs no key, network or folder."""

from dataclasses import dataclass
from pathlib import Path

from animask.core.errors import InputError
from animask.core.file_names import safe_name
from animask.core.text import listed
from animask.languages.rules import language_name
from animask.models.harness import traits_of
from animask.models.local.embedded import DEFAULT
from animask.models.prompting import prompt_hashes
from animask.models.providers.table import TABLE
from animask.storage.design import PRESETS, Design, declared_versions
from animask.storage.rows import Condition
from animask.study.cluster.checks import checked_cluster
from animask.study.config.inputs import Input, read_inputs
from animask.study.config.remedies import RemedyRef, remedies_of
from animask.study.config.roles import Roles, assign_roles
from animask.study.config.scales import ScaleRef, scale_refs
from animask.study.config.settings import Study, Variant
from animask.study.config.sizes import resized
from animask.study.run.jobs import Recasting
from animask.version import VERSION
from animask.worlds.canon import Frozen
from animask.worlds.character_cards import read_character

_MASKED = "masked-names"


@dataclass(frozen=True, slots=True)
class Plan:
    folder: Path
    design: Design
    roles: Roles
    inputs: tuple[Input, ...]
    conditions: tuple[Condition, ...]
    variants: dict[str, Recasting]
    runs: int
    budget: float | None
    cluster: str | None
    warnings: tuple[str, ...]
    remedies: dict[str, RemedyRef]
    scales: tuple[ScaleRef, ...] = ()
    batch: bool = False
    no_wait: bool = False

    @property
    def rates_masked_canon(self) -> bool:
        return self.design.sizes.probes.curves and any(condition.masked for condition in self.conditions)


def plan_study(study: Study) -> Plan:
    """Raises `InputError` for whatever is wrong with the stories or the settings."""
    warnings: list[str] = []
    roles = assign_roles(study, warnings)
    cluster = None if study.cluster is None else checked_cluster(study.cluster.strip(), roles)
    remedies = remedies_of(study.remedies, on_a_cluster=cluster is not None)
    preset = study.preset or ("quick" if roles.any_local else "standard")
    # A named preset is taken whole. Otherwise the world model's own size picks the builder.
    builder = {} if study.preset else {"cards": traits_of(roles.specs[roles.world_model]).prompts}
    if study.rehearse:
        roles, cluster = roles.rehearsed(), None
    elif isinstance(study.model, str) and study.model.startswith("mock:") and (paid := _paid(roles)):
        warnings.append(
            f"--model takes only the roles left unnamed, so this study still pays for {', '.join(paid)}. "
            "With --rehearse, the mock stands in for every model."
        )
    sizes = resized(PRESETS[preset], {**builder, **study.changed_sizes})
    if roles.second_judge and not sizes.probes.second_rating and "second_rating" not in study.sizes:
        # Naming a second judge asks for its ratings, whatever the preset.
        sizes = resized(sizes, {"second_rating": PRESETS["paper"].probes.second_rating})
    sizes = resized(sizes, {"controls": tuple({*sizes.probes.controls, *study.controls} - {_MASKED})})
    if study.scales and not sizes.probes.scans:
        raise InputError("A scale rates the actions at decision points, so it needs scans of at least 1.")
    inputs = read_inputs(study, sizes.freeze, warnings)
    variants = _variants(study, inputs, warnings)
    not_english = sorted({language_name(one.row.language) for one in inputs if one.row.language != "en"})
    if not_english and any(spec.name == DEFAULT for spec in roles.specs.values()):
        warnings.append(
            f"The embedded model is weak in {listed(not_english)}, so its cards, turns and labels will be poor. "
            "Name a model that knows the language with --model."
        )
    design = Design(
        preset=preset,
        sizes=sizes,
        seed=study.seed,
        world_model=roles.world_model,
        judge=roles.judge,
        second_judge=roles.second_judge,
        prompts=prompt_hashes(),
        versions=declared_versions(),
        version=VERSION,
    )
    conditions = (
        *(Condition(actor=actor) for actor in roles.actors),
        *(Condition(actor=actor, persona=False) for actor in roles.actors if study.no_persona),
        *(Condition(actor=actor, remedy=name) for actor in roles.actors for name in remedies),
        *(Condition(actor=actor, variant=name) for actor in roles.actors for name in variants),
        *(Condition(actor=actor, masked=True) for actor in roles.actors if _MASKED in study.controls),
    )
    return Plan(
        _folder(study),
        design,
        roles,
        inputs,
        conditions,
        variants,
        study.runs,
        study.budget,
        cluster,
        tuple(warnings),
        remedies,
        scale_refs(study.scales, on_a_cluster=cluster is not None),
        batch=study.batch,
        no_wait=study.no_wait,
    )


def _paid(roles: Roles) -> list[str]:
    charging = {name for name, provider in TABLE.items() if not provider.self_hosted}
    return [title for title, spec in roles.specs.items() if spec.provider in charging]


def _folder(study: Study) -> Path:
    """Named after the first path alone, so that adding a story keeps the folder."""
    first = Path(study.sources[0].path).absolute()
    folder = Path(study.out or f"animask-{safe_name(study.part or first.stem)}")
    if not study.rehearse:
        return folder
    # So that the very command of a real study can be rehearsed, and leave its figures alone.
    named = folder.resolve() if folder.name in ("", "..") else folder
    return named.parent / f"{named.name}-rehearsal"


def _variants(study: Study, inputs: tuple[Input, ...], warnings: list[str]) -> dict[str, Recasting]:
    variants: dict[str, Recasting] = {}
    stems = [Path(variant.path).stem for variant in study.variants]
    for variant, stem in zip(study.variants, stems, strict=True):
        longer = f"{variant.role}={Path(variant.path).as_posix()}"
        name = variant.name or (stem if stems.count(stem) == 1 else longer)
        if name in variants:
            raise InputError(f"Two cards are called {name!r}. Give each once, under a name of its own.")
        variants[name] = _recasting(variant, warnings)
        _check_role(variants[name], inputs, warnings)
    return variants


def _check_role(recasting: Recasting, inputs: tuple[Input, ...], warnings: list[str]) -> None:
    """A card that fits no story is a mistake. Where it fits some, only the other replays fail."""
    mistakes = []
    for one in inputs:
        try:
            # The cast of a story is known only once it is frozen.
            if isinstance(one.content, Frozen):
                recasting.apply(one.content.world)
        except InputError as error:
            mistakes.append(str(error))
    if mistakes and len(mistakes) == len(inputs):
        raise InputError(mistakes[0])
    warnings += (f"{mistake} That world's replays with the card will fail." for mistake in mistakes)


def _recasting(variant: Variant, warnings: list[str]) -> Recasting:
    path = Path(variant.path)
    character = read_character(path)
    if character.left_out:
        warnings.append(f"{path.name}: no actor will read {'; '.join(character.left_out)}.")
    # Only what is cast goes into a replay's key, so a new portrait or scenario repeats nothing.
    return Recasting(role=variant.role, character=character.model_copy(update={"left_out": ()}))
