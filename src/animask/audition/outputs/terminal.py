"""An audition as plain text."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from animask.audition.outputs import wording
from animask.audition.results import Audition, Gate, Standing
from animask.measures.decisions.records import LEVELS
from animask.outputs.text import columns, line, shortened
from animask.outputs.wording.numbers import money, p_value, with_interval

_SHOWN = ("net_effect", "reach", "default_level", "cross_kept")
_TRACK = 41


def summary(audition: Audition) -> str:
    return "\n".join(_lines(audition)).strip()


def _lines(audition: Audition) -> Iterator[str]:
    if audition.rehearsal:
        yield from (wording.REHEARSAL, "")
    for mode in wording.modes_of(audition):
        ranking = [one for one in audition.ranking if one.mode == mode]
        yield line(f"{wording.READINGS[mode]}. {wording.answer(audition, mode)}")
        yield from ("", *_table(ranking), "", *_picture(ranking))
        for pool in (audition.by_card, audition.auditions) if audition.by_card else ():
            if pool is audition.by_card or len(ranking) > 1:
                yield from (*_table([one for one in pool if one.mode == mode]), "")
        for gap in (one for one in audition.differences if one.mode == mode):
            tested = f", {p_value(gap.net_effect.p_holm)}" if gap.net_effect.p_holm is not None else ""
            yield line(f"{gap.first} less {gap.second}: {with_interval(gap.net_effect, 'share_gap')}{tested}")
        yield from filter(None, [wording.note_on_differences(audition, mode)])
        yield ""
    for name in _SHOWN:
        yield f"{wording.FIGURES[name][0]}: {wording.FIGURES[name][2]}"
    yield "In brackets: 95% intervals across scenes."
    yield from map(line, wording.agreements(audition))
    for (actor, card, mode), effects in groupby(audition.lines, lambda one: (one.actor, one.card, one.mode)):
        yield from ("", line(f"The lines of {card}, for {actor} in {wording.READINGS[mode].lower()}:"))
        rows = [
            [
                str(one.number),
                wording.VERDICTS[one.verdict],
                with_interval(one.in_character, "share_gap"),
                with_interval(one.level, "gap"),
                shortened(one.text, 60),
            ]
            for one in effects
        ]
        yield from _aligned([["", "Verdict", "Adds in character", "Adds in level", "Line"], *rows])
    for edit in audition.improvements:
        yield from ("", line(wording.improved(edit)))
        yield from (f"  - {line(text)}" for text in edit.removed)
        yield from (f"  + {line(text)}" for text in edit.added)
    if audition.gate:
        yield from ("", *gate_lines(audition.gate))


def gate_lines(gate: Gate) -> Iterator[str]:
    yield f"Against the baseline: {'passed' if gate.passed else 'FAILED'}."
    for check in gate.checks:
        yield line(wording.checked(check))
        yield from (f"  {line(wording.softened(one))}" for one in check.scenes if check.failed)


def _table(standings: Sequence[Standing]) -> Iterator[str]:
    rows = [["", "", *(wording.FIGURES[name][0] for name in _SHOWN), "Refused", "Price"]]
    for one in standings:
        cells = [with_interval(getattr(one, name), wording.FIGURES[name][1]) for name in _SHOWN]
        if one.by_position:
            cells = ["chooses by position", "", "", ""]
        refused = f"{one.refusals} of {one.answers}"
        rows.append([str(one.rank or ""), line(wording.name_of(one)), *cells, refused, money(one.cost)])
    return _aligned(rows)


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(columns, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(
            cell + " " * (width - columns(cell)) for cell, width in zip(row, widths, strict=True)
        ).rstrip()


def _picture(standings: Sequence[Standing]) -> Iterator[str]:
    """For each level asked, a track from yield to cross with the level played on it."""
    for one in (one for one in standings if one.rank):
        yield f"{line(wording.name_of(one))}: asked (|) and played (o)"
        yield " " * 14 + "".join(level.ljust((_TRACK - 1) // 4) for level in LEVELS).rstrip()
        marks = [(level, LEVELS.index(level), one.played[level].value) for level in LEVELS]
        for name, asked, played in (*marks, ("no persona", None, one.default_level.value)):
            if played is not None:
                track = ["."] * _TRACK
                if asked is not None:
                    track[asked * (_TRACK - 1) // 4] = "|"
                track[round(played * (_TRACK - 1) / 4)] = "o"
                yield f"  {name:<12}{''.join(track)}"
        yield ""
