"""Which model takes which role of a study."""

from dataclasses import dataclass

from animask.core.errors import InputError
from animask.models.function import BareFunction, FunctionModel
from animask.models.harness import traits_of
from animask.models.local.embedded import DEFAULT
from animask.models.providers.table import provider_of
from animask.models.spec import ModelSpec
from animask.storage.rows import Role
from animask.study.config.mistakes import unknown
from animask.study.config.settings import ModelChoice, Study


@dataclass(frozen=True, slots=True)
class Roles:
    """Models are known by their titles, which differ within a study."""

    specs: dict[str, ModelSpec]
    functions: dict[str, FunctionModel]
    actors: tuple[str, ...]
    world_model: str
    judge: str
    second_judge: str | None

    @property
    def any_local(self) -> bool:
        return any(spec.provider == "local" for spec in self.specs.values())

    def of(self, title: str) -> tuple[Role, ...]:
        takers: dict[Role, tuple[str | None, ...]] = {
            "actor": self.actors,
            "world_model": (self.world_model,),
            "judge": (self.judge,),
            "second_judge": (self.second_judge,),
        }
        return tuple(role for role, titles in takers.items() if title in titles)

    def rehearsed(self) -> "Roles":
        """A mock in each model's place, with what is known of that model's context."""
        names = {title: f"mock:{title.removeprefix('mock:')}" for title in self.specs}
        return Roles(
            specs={
                names[title]: ModelSpec(
                    name=names[title], context=traits_of(spec).context, acting=traits_of(spec).acting
                )
                for title, spec in self.specs.items()
            },
            functions={},
            actors=tuple(names[actor] for actor in self.actors),
            world_model=names[self.world_model],
            judge=names[self.judge],
            second_judge=self.second_judge and names[self.second_judge],
        )


def assign_roles(study: Study, warnings: list[str]) -> Roles:
    registry = _ModelRegistry(study)
    actors = tuple(dict.fromkeys(map(registry.add, study.actors)))
    # With nothing to measure, the world model holds the judge's place, so that no other key or weights are needed.
    judge = None if study.no_measure else study.judge
    if study.no_measure and study.judge:
        warnings.append("--no-measure calls no judge, so the one that is named is not used.")
    named = {"--world-model": study.world_model, **({} if study.no_measure else {"--judge": judge})}
    unnamed = [flag for flag, one in named.items() if not one]
    flags = " and ".join(unnamed)
    rest = study.model
    if not rest and unnamed and len(actors) > 1:
        raise InputError(
            f"Several actors are compared under one world model and one judge. Name {flags}, or give --model."
        )
    if not rest and unnamed and actors:
        rest = study.actors[0]
        if not study.no_measure:
            warnings.append(
                f"{actors[0]} is the actor, and also takes the other roles. Name {flags} to keep them apart."
            )
    if not rest and not actors and (study.world_model or judge):
        warnings.append(f"No actor is named, so the embedded model, {DEFAULT}, takes the roles left unnamed.")
    rest = rest or DEFAULT
    roles = Roles(
        specs=registry.specs,
        functions=registry.functions,
        actors=actors or (registry.add(rest),),
        world_model=registry.add(study.world_model or rest),
        judge=registry.add((study.world_model if study.no_measure else judge) or rest),
        second_judge=registry.add(study.second_judge) if study.second_judge else None,
    )
    for title, spec in roles.specs.items():
        if (provider := provider_of(spec)) and not provider.chat and roles.of(title) != ("actor",):
            raise InputError(
                f"{title} is a base model, so it can only be an actor. Name another for the other roles "
                "with --model."
            )
    return roles


class _ModelRegistry:
    """Only the models that have a role, so that one which is merely described needs no key."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._first: dict[str, object] = {}
        self.specs: dict[str, ModelSpec] = {}
        self.functions: dict[str, FunctionModel] = {}

    def add(self, choice: ModelChoice) -> str:
        if isinstance(choice, str | ModelSpec):
            spec = self._spec(choice)
            self._keep_apart(spec.title, spec)
        else:
            function = choice if isinstance(choice, FunctionModel) else BareFunction(choice, _name(choice))
            # An entry of `models` under the function's name gives it a price or limits.
            spec = self._study.models.get(function.name, function.spec)
            self._keep_apart(spec.title, choice)
            self.functions[spec.title] = function
        shared = {
            name: getattr(spec, name) or getattr(self._study, name) for name in ("context", "concurrency")
        }
        self.specs[spec.title] = spec.model_copy(update=shared)
        return spec.title

    def _spec(self, choice: str | ModelSpec) -> ModelSpec:
        named = self._study.models
        if isinstance(choice, str) and choice not in named and ":" not in choice and named:
            raise InputError(f"{unknown('model', choice, named)} Any other is written provider:name.")
        spec = choice if isinstance(choice, ModelSpec) else named.get(choice) or ModelSpec(name=choice)
        if spec.provider == "function":
            raise InputError(f"{spec.name} is a Python function. Pass the function itself to animask.run.")
        return spec

    def _keep_apart(self, title: str, model: object) -> None:
        if self._first.setdefault(title, model) != model:
            raise InputError(
                f"Two different models are called {title}, and their replies would be mixed up. "
                "Give each a name or a label of its own."
            )


def _name(function: object) -> str:
    name = getattr(function, "__name__", "")
    if not name.isidentifier():
        raise InputError(
            "Replies are stored under a model's name, and this function has none. "
            'Write FunctionModel(function, "a-name").'
        )
    return name
