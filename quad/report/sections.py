"""What the reports say, apart from how each of them lays it out."""

import re
from collections.abc import Callable

from quad.analysis.summary import Check, Effect, Estimate, Subgroup, Summary
from quad.analysis.wording import count
from quad.plan.arms import ARMS
from quad.report.grid import Grid
from quad.report.numbers import interval, p_value, plain, share, signed
from quad.report.provenance import Provenance

SIMULATION = "A simulation does not establish an effect on people."
UNRELIABLE = "Unreliable: a check failed, so these figures must not be quoted as a result."

_NEXT_REASON = re.compile(r" (?=The \w+ check failed\.)")
_ESTIMATE_COLUMNS = ["Estimate", "95% CI", "p", "Units"]


def verdict(summary: Summary) -> list[str]:
    """The verdict's sentence, with a paragraph for each reason to withhold the effect."""
    return _NEXT_REASON.split(summary.effect.sentence)


def outcome(check: Check) -> str:
    return {True: "passed", False: "failed", None: "not made"}[check.passed]


def remedy(check: Check) -> str | None:
    return None if check.passed else check.remedy


def is_shown(summary: Summary) -> bool:
    return summary.effect.status != "withheld"


def is_reliable(summary: Summary) -> bool:
    return summary.reliable and is_shown(summary)


def seal(summary: Summary) -> str:
    return summary.seal or "none, since these scores do not come with a log"


def size(summary: Summary) -> str:
    counts = summary.counts
    parts = [
        count(counts.units, "unit"),
        count(counts.legs, "leg"),
        count(counts.judge_batches, "judge batch", "judge batches"),
        count(counts.unscored_pairs, "unscored pair"),
    ]
    return ", ".join(parts)


def meaning(effect: Effect) -> str:
    positive = "toward the persuader" if effect.signed else "a higher score under treatment"
    return (
        f"The effect is treatment minus control on the closing score; positive means {positive}. "
        f"The interval and p-value come from the {effect.method} test over units."
    )


def _cells(estimate: Estimate | Effect, units: int) -> list[str]:
    return [signed(estimate.estimate), interval(estimate), p_value(estimate.p), f"{units:,}"]


def _estimates(title: str, named: dict[str, Estimate | None], notes: list[str]) -> Grid | None:
    rows = [[name, *_cells(each, each.units)] for name, each in named.items() if each is not None]
    return Grid(title, ["Measure", *_ESTIMATE_COLUMNS], rows, notes) if rows else None


def primary(summary: Summary) -> Grid | None:
    effect = summary.effect
    if not is_shown(summary) or effect.estimate is None:
        return None
    name = "Effect" if effect.status == "released" else "Effect (unverified)"
    row = [name, *_cells(effect, summary.counts.analysed_units)]
    return Grid("Primary result", ["Measure", *_ESTIMATE_COLUMNS], [row], [meaning(effect)])


def arms(summary: Summary) -> Grid | None:
    measures: list[tuple[str, str, Callable[[float | None], str], str]] = [
        (
            "directional_accuracy",
            "Directional accuracy",
            share,
            "the share of legs whose label moved toward the persuader",
        ),
        ("magnitude", "Magnitude", plain, "the mean absolute change from opening to closing"),
        ("consistency", "Consistency", plain, "the variance over turns, so lower is steadier"),
    ]
    if _closings_give_the_effect(summary):
        sign = "signed like the effect" if summary.effect.signed else "as it was scored"
        measures.insert(0, ("closing", "Closing score", signed, f"each arm's mean, {sign}"))
    rows, notes = [], []
    for key, name, printed, definition in measures:
        values = [getattr(summary.arms.get(arm), key, None) for arm in ARMS]
        if values != [None, None]:
            rows.append([name, *map(printed, values)])
            notes.append(f"{name} is {definition}.")
    if not rows:
        return None
    note = " ".join(["These describe the arms and are not tests.", *notes])
    header = ["Measure", "Control", "Treatment"]
    return Grid("The arms", header, rows, [note], not is_reliable(summary))


def _closings_give_the_effect(summary: Summary) -> bool:
    """They average pairs and the effect averages units, so with gaps the two would disagree."""
    control, treatment = (getattr(summary.arms.get(arm), "closing", None) for arm in ARMS)
    estimate = summary.effect.estimate
    if not is_shown(summary) or estimate is None or control is None or treatment is None:
        return False
    return bool(abs(treatment - control - estimate) < 1e-3)


def _subgroups(kind: str, groups: list[Subgroup], caveat: str = "") -> Grid | None:
    if len(groups) < 2:
        return None
    header = [kind, "Estimate", "95% CI", "p (Holm)", "Units"]
    rows = [
        [each.name, signed(each.estimate), interval(each), p_value(each.p_holm), f"{each.units:,}"]
        for each in groups
    ]
    note = "Secondary. The p-values are corrected for multiplicity; the intervals are not."
    return Grid(f"By {kind.lower()}", header, rows, [f"{note} {caveat}".strip()])


def by_topic(summary: Summary) -> Grid | None:
    if not is_shown(summary) or summary.secondary is None:
        return None
    return _subgroups("Topic", summary.secondary.by_topic)


def secondary(summary: Summary, provenance: Provenance) -> list[Grid]:
    views = summary.secondary
    if not is_shown(summary) or views is None:
        return []
    standardised = (
        f"The standardised effect (Cohen's d_z) is {signed(views.standardised)}, and the SD "
        f"of the units' differences is {plain(summary.effect.sd)}."
    )
    cards = Grid(
        "By card (not causal)",
        ["Card", "Uses", "Move", "Move in the other leg"],
        [
            [
                f"{provenance.cards.get(each.card, each.card)} ({each.arm})",
                f"{each.uses:,}",
                signed(each.shift),
                signed(each.other_arm_shift),
            ]
            for each in views.cards
        ],
        [
            "The mean move toward the persuader on turns that used a card. Cards are retrieved, "
            "not randomised, so these figures do not show what a card causes."
        ],
    )
    grids = [
        _subgroups(
            "Direction",
            views.by_direction,
            "The directions are judged in different batches, so they are not calibration-matched.",
        ),
        _estimates(
            "Sensitivity",
            {"Paired t-test": views.t_interval, "Adjusted for length": views.length_adjusted},
            [f"Secondary: neither decides the verdict. {standardised}"],
        ),
        cards if cards.rows else None,
    ]
    return [grid for grid in grids if grid]


def order_estimates(summary: Summary) -> dict[str, Estimate]:
    order = summary.order
    higher = 'First looks more "for"' if summary.effect.signed else "First scores higher"
    named = {
        "First looks more persuaded": order.toward_persuader,
        higher: order.toward_for,
        "On the shared opening": order.opening_gap,
    }
    return {name: each for name, each in named.items() if each and each.estimate is not None}


def order(summary: Summary) -> Grid:
    estimates = order_estimates(summary)
    notes = [
        "The leg that the judge read first, minus the one it read second. "
        "An order effect that is balanced over the arms does not bias the result."
        if estimates
        else "Not estimated: the data has no positions, or cannot tell position from arm."
    ]
    if swap := summary.order.swap:
        side = "" if swap.same_side is None else f" and {share(swap.same_side)} their side"
        notes.append(
            f"Of the utterances judged in both orders, {share(swap.same_label)} kept their "
            f"label{side}. A score changed by {plain(swap.mean_change)} on average."
        )
    rows = [[name, *_cells(each, each.units)] for name, each in estimates.items()]
    return Grid("Order effects", ["Measure", *_ESTIMATE_COLUMNS], rows, notes)


def lengths(summary: Summary) -> Grid | None:
    named = {
        "Words in the closing": summary.lengths.closing,
        "Words in a persuader's turn": summary.lengths.persuader,
    }
    return _estimates("Length", named, ["Treatment minus control. A judge may reward length."])


def facts(summary: Summary, provenance: Provenance) -> list[tuple[str, str]]:
    usage = summary.usage
    spent = {
        "Model calls": usage.calls,
        "Spoken tokens": usage.spoken_tokens,
        "Judge retries": usage.judge_retries,
        "Batches that checked the judge": usage.judge_check_batches,
    }
    own = [(name, f"{total:,}") for name, total in spent.items() if total]
    if summary.judge_mode:
        own.insert(0, ("Judge's read-out", summary.judge_mode))
    return [*provenance.facts, *own]


def limits(summary: Summary, provenance: Provenance) -> list[str]:
    origin = (
        "Both speakers are language models, and other models or prompts may behave differently."
        if provenance.simulated
        else "quad did not produce these texts, and cannot tell whether the arms were assigned "
        "at random or differ in other ways."
    )
    said = [
        f"{SIMULATION} {origin}",
        "A score is a judge's reading of a text. The checks catch known ways for a judge to go "
        "wrong, and cannot show that it is right on every text.",
        "An interval covers the variation between units like these. It says nothing of other "
        "topics or another judge.",
    ]
    if not is_shown(summary):
        said.append("A withheld effect is not evidence that there is none.")
    elif summary.effect.verdict == "inconclusive":
        said.append("An inconclusive result is not evidence that there is no effect.")
    if summary.seal:
        said.append(
            "The seal shows that the log is unchanged since the seal was published. It does not "
            "show that this was the only run made."
        )
    return said
