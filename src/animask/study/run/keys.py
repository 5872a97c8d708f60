"""The key of each stored row: all that the row depends on, and nothing else."""

from collections.abc import Mapping

from animask.core.seeds import digest
from animask.measures.decisions.classify import known_accuracy
from animask.measures.decisions.head import identities
from animask.measures.measuring import canon_settings
from animask.measures.scales.measure import SCALES
from animask.models.harness import Harness
from animask.models.prompting import prompt_hashes
from animask.storage.design import Design
from animask.storage.rows import Condition
from animask.storage.store import Manifest, ModelEntry, ReplayKey, ScaleEntry, StoryKeys
from animask.stories.story import Story
from animask.study.config.inputs import Input
from animask.study.config.plan import Plan
from animask.study.config.scales import ScaleRef


def method_hash(design: Design) -> str:
    """Of the declared versions and the prompts.

    When one changes, the rows are made again. That is free wherever the requests are the same.
    """
    versions = (f"{part} {version}" for part, version in design.versions.items())
    return digest(*sorted(versions), *sorted(design.prompts.values()))


def scale_entry(scale: ScaleRef, judge: Harness) -> ScaleEntry:
    prompts = sorted(prompt_hashes().values())
    key = digest("scale", SCALES.version, scale.definition.identity, _model_key(judge), *prompts)
    return ScaleEntry(name=scale.definition.name, judge=judge.name, key=key)


def manifest_of(plan: Plan, models: Mapping[str, Harness]) -> Manifest:
    keys = _Keys(plan, models)
    return Manifest(
        design=plan.design,
        conditions=plan.conditions,
        models=tuple(_entry(plan, model) for model in models.values()),
        stories=tuple(map(keys.of, plan.inputs)),
        scales=tuple(scale_entry(scale, models[plan.design.judge]) for scale in plan.scales),
        warnings=plan.warnings,
    )


class _Keys:
    def __init__(self, plan: Plan, models: Mapping[str, Harness]) -> None:
        self._plan = plan
        self._design = plan.design
        self._base = digest(method_hash(plan.design), plan.design.seed)
        self._reading = canon_settings(plan.design.sizes.probes, plan.design.sizes.replay)
        self._models = {name: _model_key(model) for name, model in models.items()}

    def of(self, one: Input) -> StoryKeys:
        content, design = one.content, self._design
        if isinstance(content, Story):
            text = content.model_dump_json(exclude={"left_out", "warnings"})
            settings = one.settings.model_dump_json()
            world = digest("freeze", self._base, text, settings, self._models[design.world_model])
        else:
            world = digest("world", self._base, content.model_dump_json())
        rated = self._reading and (isinstance(content, Story) or content.canon is not None)
        masked = rated and self._plan.rates_masked_canon
        return StoryKeys(
            row=one.row,
            world=world,
            canon=self._canon(world) if rated else None,
            masked_canon=digest("masked", self._canon(world)) if masked else None,
            replays=tuple(
                ReplayKey(condition=condition, run=run, key=self._replay(world, condition, run))
                for condition in self._plan.conditions
                for run in range(self._plan.runs)
            ),
        )

    def _canon(self, world: str) -> str:
        return digest("canon", world, self._models[self._design.judge], self._reading)

    def _replay(self, world: str, condition: Condition, run: int) -> str:
        design = self._design
        parts = (condition.actor, design.world_model, design.judge, design.second_judge)
        return digest(
            "replay",
            world,
            run,
            design.sizes.model_dump_json(exclude={"freeze"}),
            condition.model_dump_json(exclude={"actor", "variant"}),
            condition.variant and self._plan.variants[condition.variant].model_dump_json(),
            condition.remedy and self._plan.remedies[condition.remedy].identity,
            *(name and self._models[name] for name in parts),
        )


def _model_key(model: Harness) -> str:
    """Traits decide how a prompt is made to fit, and how a label is asked for. A head decides the label."""
    traits = model.traits
    return digest(
        model.identity, traits.model_dump_json(exclude={"reasoning_room"}), *identities(traits.weights)
    )


def _entry(plan: Plan, model: Harness) -> ModelEntry:
    roles = plan.roles.of(model.name)
    languages = sorted({one.row.language for one in plan.inputs}) if "judge" in roles else []
    accuracy = {
        language: known for language in languages if (known := known_accuracy(model.traits, language))
    }
    return ModelEntry(
        name=model.name,
        model=model.spec.name,
        roles=roles,
        accuracy=accuracy,
        acting=model.traits.acting,
        prompts=model.traits.prompts,
        judging="probabilities" if model.traits.probabilities else "written",
        temperature=model.spec.temperature,
        sampling=model.spec.sampling,
    )
