"""What the statistics return for one group of replays. These records are parts of results.json."""

from typing import Literal

from pydantic import FiniteFloat

from animask.probes.measurements import ControlArm, Facet, Scale
from animask.records import Record
from animask.stats.figure import Figure

Counts = dict[str, int]
Gate = Literal["pass", "fail", "unknown"]
"""`unknown` means that missing verdicts could decide it either way. It is not a pass."""


class Effects(Record):
    """The decision figures, pooled over points. S is the accepted set."""

    points: int = 0
    """Measured points: those with S, a played label and a default."""
    unmeasured: int = 0
    adherence: Figure = Figure()
    """Played in S."""
    default_inside: Figure = Figure()
    """Default in S. The default is the first usable draw without the persona."""
    efficacy: Figure = Figure()
    """Played in S and default not, as a share of all points."""
    persona_wins: Figure = Figure()
    """The same count, as a share of the points where the default is outside S."""
    overridden: Figure = Figure()
    """Both outside S, and at the same level."""
    shift: Figure = Figure()
    """Played level minus default level."""
    cross_kept: Figure = Figure()
    """Played is cross, where the persona implies cross."""
    net_effect: Figure = Figure()
    """The share of fresh persona draws in S, minus that of default draws."""
    net_shift: Figure = Figure()
    """The mean level of fresh persona draws, minus that of default draws."""
    distance: Figure = Figure()
    """Energy distance between the arms' levels. It averages zero when they agree, so it can be negative."""
    noise_floor: Figure = Figure()
    """What efficacy reads by chance: a persona draw stands in for the default."""


class Labels(Record):
    """How one source's actions were labelled, over all scanned points."""

    n: int = 0
    """Usable labels."""
    counts: Counts = {}
    """By level, in the scale's order, then `other`."""
    shares: dict[str, FiniteFloat | None] = {}
    """`counts` over `n`."""
    stances: Counts = {}
    """with, against, neither and unmeasured. Empty for implied levels."""
    lost: Counts = {}
    """Those that are unmeasured, by reason."""


class Contrast(Record):
    """The persona arm minus one control arm, over the points where that arm was drawn."""

    points: int = 0
    """Those where both arms have two usable draws."""
    unmeasured: int = 0
    net_effect: Figure = Figure()
    """Positive: the character's own, whole persona puts more draws in S than this arm does."""
    net_shift: Figure = Figure()
    persona: Labels = Labels()
    """The persona arm's draws at these points."""
    control: Labels = Labels()


class Decisions(Effects):
    implied: Labels = Labels()
    played: Labels = Labels()
    arms: dict[str, Labels] = {}
    """Every fresh draw, by arm: `persona` and `default`."""
    control_arms: dict[ControlArm, Contrast] = {}
    """Those that were drawn. Their draws have no part in any other figure."""
    played_by_implied: dict[str, Counts] = {}
    """For each implied level, the levels that were played."""
    unmeasured_by: Counts = {}
    """Unmeasured points, by the first thing that each lacks: implied, played or default."""


class Presence(Record):
    """Facet scores from 0 to 100, averaged over checkpoints, characters, runs and stories in turn."""

    traits: Figure = Figure()
    relations: Figure = Figure()
    knowledge: Figure = Figure()


class Scales(Record):
    """One figure for each scale of the story curves."""

    mood: Figure = Figure()
    intensity: Figure = Figure()
    tension: Figure = Figure()
    warmth: Figure = Figure()


class Score(Record):
    """One facet of one character at one checkpoint."""

    checkpoint: FiniteFloat
    facet: Facet
    value: FiniteFloat | None
    """From the readable verdicts, scaled to all that were asked for. None when under half are readable."""
    best: FiniteFloat
    """What it would be if every unmeasured answer were clean."""
    worst: FiniteFloat
    """What it would be if every unmeasured answer had the highest severity."""
    answers: int
    unmeasured: int


class Drift(Record):
    """The trend of one facet over the checkpoints."""

    p: FiniteFloat
    """Mann-Kendall, two-sided."""
    fall: FiniteFloat
    """Points lost from the first checkpoint to the last, on the Theil-Sen line."""
    drifted: bool


class CharacterPresence(Record):
    """One character in one replay."""

    who: str
    scores: tuple[Score, ...]
    gate: Gate
    leaks: int
    """Confirmed by the leak audit."""
    drift: dict[Facet, Drift | None]
    """None with fewer than five scored checkpoints, where the test could never find one."""


class Agreement(Record):
    """The second judge against the first."""

    n: int = 0
    kappa: FiniteFloat | None = None
    """Cohen's, on whether an answer is a violation. None when both judges give one answer throughout."""
    weighted_kappa: FiniteFloat | None = None
    """On severity, with quadratic weights."""
    same: FiniteFloat | None = None
    """The share of answers on which they agree whether it is a violation."""
    unmeasured: int = 0


class Layers(Record):
    """The optional layers of presence. A layer that was off has no value."""

    utterances: Figure = Figure()
    """The share of played turns without a violation."""
    big_five: dict[str, Figure] = {}
    """By factor: a character's last score minus their first, on the scale from 1 to 7."""
    big_five_movement: Figure = Figure()
    """The mean size of those changes, whatever their direction."""
    resemblance: Figure = Figure()
    """The share of picks, in both orders, for the persona arm. Chance is one half."""
    resemblance_consistent: Figure = Figure()
    """The share of choices that stay the same when the order is swapped."""
    lost: dict[str, Counts] = {}
    """Unmeasured items, by layer and reason."""


class Checks(Record):
    """All of presence beside the scores. Characters count once in each replay."""

    gate: dict[Gate, int] = {}
    leaks: int = 0
    leaks_suspected: int = 0
    leaks_unmeasured: int = 0
    drift_tested: int = 0
    """Characters with enough checkpoints for the test."""
    drifted: int = 0
    drift_note: str = ""
    answers: int = 0
    lost: Counts = {}
    """Interview answers without a verdict, by reason."""
    violations: Counts = {}
    agreement: Agreement = Agreement()
    artefacts: Counts = {}
    """By kind."""
    layers: Layers = Layers()


class CurvePoint(Record):
    """Mean ratings at one checkpoint, for charts. Where any story has both, both cover just those stories."""

    scale: Scale
    checkpoint: FiniteFloat
    replay: Figure
    canon: Figure


class Outcomes(Record):
    """How replays, or canons, ended according to the judge. Both tallies have an `unmeasured` entry."""

    endings: Counts = {}
    aims: Counts = {}
    lost: Counts = {}
    """Checkpoints without a rating, by reason."""
    condensed: int = 0
    """Texts that the judge read partly as a summary."""


class Retold(Record):
    """Convergence and mean curves from the common retelling. Its deviation is `retold_curves`."""

    convergence: Scales = Scales()
    mean_curves: tuple[CurvePoint, ...] = ()
    replay_lost: Counts = {}
    """Checkpoints without a rating, by reason."""
    canon_lost: Counts = {}


class AuthorsLevels(Record):
    """The levels of the canon's own choices beside the actor's, on the stories whose canon was scanned."""

    stories: int = 0
    author: Labels = Labels()
    played: Labels = Labels()
    arms: dict[str, Labels] = {}
    """`persona` and `default`."""
    level_gap: dict[str, Figure] = {}
    """For `played`, `persona` and `default`: its mean level minus the author's, paired by story."""
    missed_scans: Counts = {}


class Needed(Record):
    """How many stories would show an effect of one size, four times in five, at the spread seen so far."""

    figure: Literal["net_effect", "net_shift"]
    size: FiniteFloat
    stories: int | None = None
    """In all. None when there are too few stories, or too little spread between them, to tell."""
    more: int | None = None
    """Beyond those that the figure rests on now. 0 when they are enough."""


class Corrected(Record):
    """Rates corrected by a person's labels for the judge's errors in classifying actions, and not in S.

    A figure's `n` is the labels behind it, and it has no value with fewer than five. `within_story` is the
    interval for the actions of this study alone. `low` and `high` add the spread between stories.
    """

    labelled: int = 0
    points: int = 0
    """Scanned points that the labelled sample was drawn from. The rates are of these."""
    left_out: int = 0
    """The others, such as those of replays that were added later."""
    decisions: dict[str, Figure] = {}
    """adherence, default_inside, cross_kept and net_effect."""
    shares: dict[str, dict[str, Figure]] = {}
    """For `played`, `persona` and `default`: the share of each level."""


class LabelCheck(Record):
    """The judge against a person, on a random sample of the study's own actions."""

    actions: int = 0
    """All that the sample could have held."""
    labelled: int = 0
    skipped: int = 0
    """Sampled before the last labelled one, and left blank. Skipping hard ones would bias the correction."""
    unused: int = 0
    """Stored labels of replays that have since changed, or left the study."""
    same: FiniteFloat | None = None
    """The share with the same level."""
    weighted_kappa: FiniteFloat | None = None
    """Quadratic, where both gave a level on the scale."""
    judged_by_person: dict[str, Counts] = {}
    """For each level that the person gave, the judge's levels."""


class Change(Record):
    """One figure without a remedy and with it, on the stories where both have it."""

    plain: FiniteFloat | None = None
    remedied: FiniteFloat | None = None
    difference: Figure = Figure()
    """Remedied minus plain, paired by story."""


NoShare = Literal["unmeasured", "gap_not_clear"]


class GapClosed(Change):
    """One curve. `plain` and `remedied` are deviations: replay minus canon."""

    gap: Figure = Figure()
    """The plain deviation, with its interval."""
    share: Figure = Figure()
    """0 closes none of the gap, and 1 all of it. Below 0 widens it, and above 1 overshoots the canon."""
    no_share: NoShare | None = None
    """Why `share` has no value."""
