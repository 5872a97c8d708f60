"""The class that every measure extends. Running, figures, comparisons and tables loop over measures.

A measure declares its part of each stored or reported record as a record of its own, and `registry` joins them.
Each method below returns the fields of one such part. All but `summarise` are optional.

`measures/recall/` is the smallest real measure. This one, without its imports, would get a section of the report,
a chart, a sentence, a LaTeX table and rows of `summary.csv`:

    # measures/length.py
    class Found(Record):
        words: tuple[int, ...] = ()

    class LengthFigures(Record):
        words: Annotated[Figure, Metric("Words", "number", Quantity(0, 1000), "Spoken in one turn.")] = Figure()

    class Figures(Record):
        length: LengthFigures = LengthFigures()

    class Length(Measure[list[tuple[str, float]]]):
        name = "length"

        async def probe(self, live):
            return {"words": tuple(len(one.turn.speech.split()) for one in (await live.ended()).turns)}

        def summarise(self, stored, found, canon):
            return [(stored.story, words) for words in found.words]

        def groups(self, results):
            return [FigureGroup(("length",), "Length", "How much is said.", metrics_of(LengthFigures))]

        def figures(self, group):
            tally = Tally.pooled(by_story(pair for replay in group.of(self) for pair in replay))
            return {"length": LengthFigures(words=estimate(tally, Quantity(0, 1000), group.resampling))}

    # measures/registry.py: add Length() to MEASURES, length.Found to Measurements and length.Figures to Figures
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Literal, TypeVar, cast

from animask.core.records import Record
from animask.measures.judgements import Judgement, JudgeQuestion
from animask.measures.live import LiveReplay
from animask.measures.metric import FigureGroup
from animask.measures.settings import ProbeSettings
from animask.measures.tables import Cells, Columns
from animask.models.model import Model
from animask.replay.events import Replay
from animask.replay.settings import ReplaySettings
from animask.stats.figure import Counts
from animask.stats.intervals import Resampling
from animask.stats.tally import Tally
from animask.worlds.canon import Canon
from animask.worlds.schema import World

Summary = TypeVar("Summary")
Other = TypeVar("Other")
Fields = Mapping[str, Any]
Paragraph = Literal["measures", "departures", "controls"]
"""Of a paper's methods section."""


@dataclass(frozen=True)
class CanonCase:
    """The author's continuation, for a measure that reads it as it reads a replay."""

    world: World
    canon: Canon
    judge: Model
    settings: ProbeSettings
    rounds: int
    """The replays' round cap."""
    seed: int


@dataclass(frozen=True)
class StoredReplay:
    """One replay of a study, as its rows hold it. It has no events if it did not finish."""

    story: str
    run: int = 0
    replay: Replay | None = None
    own_names: Mapping[str, str] = field(default_factory=dict)
    """The story's own name of each masked character."""
    labels: Mapping[tuple[int, str, int], Any] = field(default_factory=dict)
    """A person's levels, by turn, source and draw."""
    stratum: str = ""
    """Of the sample that a person labelled. Empty when none was drawn from this replay."""
    persona: bool = True
    """False for a replay that was played without personas."""

    def own_name(self, who: str) -> str:
        return self.own_names.get(who, who)


@dataclass
class ReplayGroup:
    """Finished replays of one condition, from which figures are made."""

    summaries: Sequence[Mapping[str, Any]]
    """For each replay: what each measure kept of it, by the measure's name."""
    stories: Sequence[str]
    """In the study's order."""
    resampling: Resampling
    _figures: dict[str, Fields] = field(default_factory=dict)

    def of(self, measure: "Measure[Other]") -> list[Other]:
        return [cast(Other, one[measure.name]) for one in self.summaries]

    def figures(self, measure: "Measure[Any]") -> Fields:
        """`measure.figures` of these replays, computed once."""
        if measure.name not in self._figures:
            self._figures[measure.name] = measure.figures(self)
        return self._figures[measure.name]


class Measure(Generic[Summary]):
    name: ClassVar[str]
    version: ClassVar[int] = 1
    """Raise it when the same replies would give other records. Rows of two versions never merge."""
    tables: ClassVar[Mapping[str, Columns]] = {}
    """The tables that it adds to an export."""
    kept: ClassVar[Mapping[type[Record], tuple[str, ...]]] = {}
    """Fields of its records whose text is no story text, and so stays in a bundle without text."""
    questions: ClassVar[Sequence[JudgeQuestion]] = ()
    """Those of its `judgements`, in the order in which they are shown."""

    # Measuring

    async def probe(self, live: LiveReplay) -> Fields:
        """Its part of `Measurements`. It starts with the replay, and cannot change a turn."""
        return {}

    def canon_settings(self, probes: ProbeSettings, replay: ReplaySettings) -> str:
        """The settings on which `read_canon` depends. Empty when it would read nothing."""
        return ""

    async def read_canon(self, case: CanonCase) -> Fields:
        """Its part of `CanonReading`."""
        return {}

    # Figures

    def summarise(self, stored: StoredReplay, found: Any, canon: Any) -> Summary:
        """What the figures need of one replay. A whole study's summaries are held in memory, so no text."""
        raise NotImplementedError

    def groups(self, results: Sequence[Any]) -> Iterable[FigureGroup]:
        """Its figures, for the outputs. `results` are the study's conditions."""
        return ()

    def figures(self, group: ReplayGroup) -> Fields:
        """Its part of `Figures`, which is given for a condition, each story and each split."""
        return {}

    def details(self, group: ReplayGroup) -> Fields:
        """Its part of `Details`, which is given only for a whole condition."""
        return {}

    def of_replay(self, summary: Summary) -> Fields:
        """Its part of `ReplayCounts`."""
        return {}

    def characters(self, group: ReplayGroup) -> Iterable[str]:
        """Whom it measured in one story's replays."""
        return ()

    def of_character(self, group: ReplayGroup, who: str) -> Fields:
        """Its part of `OfCharacter`."""
        return {}

    def tallies(self, group: ReplayGroup) -> Mapping[tuple[str, ...], Mapping[str, Tally]]:
        """What conditions are compared on, by the path of a `FigureGroup` and the key of a metric.

        A measure that has any also needs its part of `Differences`, with a field for each group.
        """
        return {}

    def splits(self, group: ReplayGroup) -> Mapping[str, Mapping[str, str]]:
        """Ways to divide the stories, each as the group of every story."""
        return {}

    def judgements(self, stored: StoredReplay, found: Any, settings: ProbeSettings) -> Iterable[Judgement]:
        """The judge's single answers about one replay, on which another judge is compared with it."""
        return ()

    def canon_judgements(self, canon: Any) -> Iterable[Judgement]:
        return ()

    # Outputs

    def rows(self, stored: StoredReplay, found: Any) -> Iterable[tuple[str, Cells]]:
        """One replay's rows of `tables`. The columns that name the replay are added."""
        return ()

    def canon_rows(self, canon: Any, *, masked: bool) -> Iterable[tuple[str, Cells]]:
        return ()

    def losses(self, results: Any) -> Mapping[str, Counts]:
        """What one condition left unmeasured, by what it is and why."""
        return {}

    def attempts(self, found: Any) -> Iterable[tuple[str, object]]:
        """Each value that one replay may have left unmeasured, with its place."""
        return ()

    def methods(self, settings: ProbeSettings, results: Sequence[Any]) -> Iterable[tuple[Paragraph, str]]:
        return ()
