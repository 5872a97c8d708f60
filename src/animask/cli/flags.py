"""The flags that describe a study. One that is not given leaves a study.toml or the preset in force."""

from dataclasses import dataclass, fields
from typing import Annotated, Any, Literal

from cyclopts import Group, Parameter

from animask.core.errors import InputError

_STORY = Parameter(group=Group("Story", sort_key=1))
_MODELS = Parameter(group=Group("Models, written provider:name", sort_key=2))
_SIZES = Parameter(group=Group("Sizes", sort_key=3))
_CONDITIONS = Parameter(group=Group("Conditions, each beside the plain one", sort_key=4))
_LIMITS = Parameter(group=Group("Limits", sort_key=5))
_QUOTATION = Parameter(allow_leading_hyphen=True)
Start = Annotated[str | None, _QUOTATION, Parameter(name="--from")]
Until = Annotated[str | None, _QUOTATION]
_FOR_TEXTS = ("part", "encoding", "start", "until", "freeze_at", "canon_until", "books")
_Control = Literal[
    "placebo", "parts", "paper-default", "masked-names", "recall", "retelling", "authors-choices"
]


@Parameter(name="*")
@dataclass(kw_only=True)
class FreezeFlags:
    part: Annotated[str | None, _STORY] = None
    """One story of a collection, by its title. `--part whole` reads the file as one story."""
    encoding: Annotated[str | None, _STORY] = None
    """Of a text file, where the guess is wrong."""
    start: Annotated[Start, _STORY] = None
    """A quotation from the story's first paragraph. What stands before it is left out."""
    until: Annotated[Until, _STORY] = None
    """A quotation from the story's last paragraph. What follows it is left out."""
    freeze_at: Annotated[str | None, _STORY, _QUOTATION] = None
    """A fraction, or a quotation that begins the canon. 100% plays on from the last line, with no canon."""
    canon_until: Annotated[str | None, _STORY, _QUOTATION] = None
    """A fraction, or a quotation that ends the canon."""
    books: Annotated[str | None, _STORY] = None
    """A folder of your own copies of the books named gutenberg:NUMBER. With it, nothing is fetched."""
    canon: Annotated[Literal["audited", "sealed"] | None, _STORY] = None
    """Sealed: no text from past the freeze is used to build or run the world."""

    model: Annotated[str | None, _MODELS] = None
    """Takes each role left unnamed. With no model named, the embedded one takes them all."""
    world_model: Annotated[str | None, _MODELS] = None
    """Builds and runs the world."""

    preset: Annotated[Literal["quick", "standard", "paper"] | None, _SIZES] = None
    """By default quick with a local model, else standard."""
    cast: Annotated[int | None, _SIZES] = None
    """The most characters that are played."""
    size: Annotated[list[str] | None, _SIZES] = None
    """NAME=VALUE sets any size alone, such as checkpoints=3. Repeatable."""
    seed: Annotated[int | None, _SIZES] = None
    """Of every draw. By default 0."""

    context: Annotated[int | None, _LIMITS] = None
    """Tokens that each model takes, prompt and reply together."""
    concurrency: Annotated[int | None, _LIMITS] = None
    """Calls in flight for each model."""
    budget: Annotated[float | None, _LIMITS] = None
    """A hard cap in US dollars, over all that the study has spent."""

    def settings(self) -> dict[str, Any]:
        """As fields of `Study`."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        given = {name: value for name, value in values.items() if value is not None and value is not False}
        if "size" in given:
            given["sizes"] = dict(_pair(text, "--size", "NAME=VALUE") for text in given.pop("size"))
        if "card" in given:
            pairs = (_pair(text, "--card", "NAME=FILE") for text in given.pop("card"))
            given["variants"] = [{"role": role, "path": path} for role, path in pairs]
        return {_PLURALS.get(name, name): value for name, value in given.items()}

    def for_playing(self) -> list[str]:
        """As arguments of `run` on the frozen world, without those that only a text can take."""
        values = {field.name: getattr(self, field.name) for field in fields(FreezeFlags)}
        if not self.model:  # Or else the embedded model would take the other roles.
            values |= {"model": self.world_model, "world_model": None}
        values["size"] = [one for one in self.size or () if one.partition("=")[0].strip() not in _FOR_TEXTS]
        return [
            word
            for name, value in values.items()
            if name not in _FOR_TEXTS and value is not None
            for one in (value if isinstance(value, list) else [value])
            for word in (f"--{name.replace('_', '-')}", str(one))
        ]


@Parameter(name="*")
@dataclass(kw_only=True)
class RunFlags(FreezeFlags):
    out: str | None = None
    """The study's folder. By default animask-NAME, after the first path."""

    all_parts: Annotated[bool, _STORY] = False
    """Take every story of a collection."""

    actor: Annotated[list[str] | None, _MODELS] = None
    """The model under study. Repeat it to compare several."""
    judge: Annotated[str | None, _MODELS] = None
    """Does all the measuring."""
    second_judge: Annotated[str | None, _MODELS] = None
    """Rates a share of the interviews again."""
    rehearse: Annotated[bool, _MODELS] = False
    """The mock stands in for every model, at no cost. It writes to OUT-rehearsal."""

    rounds: Annotated[str | None, _SIZES] = None
    """The round cap, or "paper" for the paper's rule."""
    samples: Annotated[int | None, _SIZES] = None
    """Fresh draws in each arm."""
    runs: Annotated[int | None, _SIZES] = None
    """Replays for each story and actor."""
    no_measure: Annotated[bool, _SIZES] = False
    """Only play the story. No judge is called, and there are no figures."""
    layer: Annotated[list[Literal["utterances", "big-five", "resemblance"]] | None, _SIZES] = None
    """An optional layer of presence. Repeatable."""

    no_persona: Annotated[bool, _CONDITIONS] = False
    """Also play each story without personas."""
    remedy: Annotated[list[str] | None, _CONDITIONS] = None
    """Also play each story with a remedy: verbalized, arc, recast, director or an installed one. Repeatable."""
    card: Annotated[list[str] | None, _CONDITIONS] = None
    """NAME=FILE also plays each story with your own card or system prompt as that character. Repeatable."""
    control: Annotated[list[_Control] | None, _CONDITIONS] = None
    """A control beyond the preset's own. Only masked-names plays each story again. Repeatable."""

    cluster: Annotated[str | None, _LIMITS] = None
    """Share the work among Dask workers: local, or a scheduler's address."""
    batch: Annotated[bool, _LIMITS] = False
    """Measure through the batch API of OpenAI, Anthropic or Google: half the price, and up to a day for each step."""
    no_wait: Annotated[bool, _LIMITS] = False
    """With --batch, exit with status 3 once only batches are awaited. The same command collects them."""


_PLURALS = {"actor": "actors", "control": "controls", "layer": "layers", "remedy": "remedies"}


def _pair(text: str, flag: str, form: str) -> tuple[str, str]:
    left, _, right = (part.strip() for part in text.partition("="))
    if not left or not right:
        raise InputError(f"{flag} takes {form}, not {text!r}.")
    return left, right
