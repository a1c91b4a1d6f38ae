"""The effect as it is published: its figures, its verdict and one plain account of both."""

import math
from collections.abc import Sequence

from quad.analysis.checks import status_of
from quad.analysis.estimates import estimate_effect
from quad.analysis.evidence import Evidence
from quad.analysis.scale import Scale
from quad.analysis.summary import Check, Effect, Estimate, Verdict
from quad.analysis.wording import count, with_interval
from quad.stats.inference import ALPHA, sample_sd
from quad.stats.sign_flip import FEWEST_UNITS
from quad.stats.student import units_for_power

POWER = 0.8


def units_to_detect(effect: float, sd: float, power: float = POWER) -> int | None:
    units = units_for_power(effect / sd, power)
    # The smallest sample finds an effect only if every unit agrees, which the t test overlooks.
    return None if units is None else max(units, FEWEST_UNITS + 1)


def publish(
    differences: Sequence[float],
    checks: list[Check],
    evidence: Evidence,
    scale: Scale,
    signed: bool,
) -> Effect:
    status = status_of(checks)
    effect = Effect(
        status=status,
        sentence="",
        method="anytime-valid" if evidence.sequential else "sign-flip",
        signed=signed,
    )
    if status == "withheld":
        return effect.model_copy(update={"sentence": _why_withheld(checks)})

    found, sd = estimate_effect(differences, evidence), sample_sd(differences)
    verdict = _verdict(found, scale, evidence.sequential)
    needed = _units_needed(found, sd, scale) if verdict == "inconclusive" and sd else None
    sentence = _finding(verdict, found, scale.smallest_effect, signed)
    if found.low is None:
        sentence += " The difference was the same in every unit, so there is no interval."
    if needed:
        sentence += f" A new run would need about {count(needed, 'unit')} to settle it."
    if status == "unverified":
        sentence += f" This result is unverified. {_how_to_verify(checks)}"
    return Effect.model_validate(
        effect.model_dump()
        | found.model_dump(exclude={"units"})
        | {"verdict": verdict, "sentence": sentence, "sd": sd, "units_needed": needed}
        | {"smallest_effect": scale.smallest_effect}
    )


def _units_to_rule_out(scale: Scale) -> int:
    """Fewer units could all miss a rare change across the whole scale that adds up to an effect.

    The sign-flip interval knows only the differences it has seen, so it cannot allow for that.
    """
    share = scale.smallest_effect / scale.width
    return 1 if share >= 1 else math.ceil(math.log(ALPHA) / math.log1p(-share))


def _verdict(found: Estimate, scale: Scale, sequential: bool) -> Verdict:
    if found.p is not None and found.p < ALPHA:
        return "effect"
    if found.low is None or found.high is None:
        return "inconclusive"
    narrow = max(-found.low, found.high) <= scale.smallest_effect
    trusted = sequential or found.units >= _units_to_rule_out(scale)
    return "negligible" if narrow and trusted else "inconclusive"


def _units_needed(found: Estimate, sd: float, scale: Scale) -> int | None:
    units = units_to_detect(scale.smallest_effect, sd)
    if units is not None and _units_to_rule_out(scale) <= found.units >= units:
        # The run had the power, and landed between 0 and the size that matters.
        units = units_to_detect(scale.smallest_effect / 2, sd)
    return None if units is None else max(units, _units_to_rule_out(scale), found.units + 1)


def _finding(verdict: Verdict, found: Estimate, smallest: float, signed: bool) -> str:
    assert found.estimate is not None and found.p is not None
    figures = f"{with_interval(found)} over {count(found.units, 'unit')}"
    if verdict == "negligible":
        return f"No effect larger than {smallest:.3g} points: the difference is {figures}."
    if verdict == "inconclusive":
        return (
            f"Inconclusive: the difference is {figures}, which neither shows an effect nor "
            f"rules out one of {smallest:.3g} points."
        )
    up = found.estimate > 0
    if signed:
        moved = f"ended {'closer to' if up else 'further from'} the persuader's side"
    else:
        moved = f"scored {'higher' if up else 'lower'}"
    return f"Treatment {moved} than control: the effect is {figures}."


def _why_withheld(checks: list[Check]) -> str:
    reasons = (
        f"The {check.name} check failed. {check.detail} {check.remedy or ''}".strip()
        for check in checks
        if check.passed is False
    )
    return " ".join(["The effect is withheld.", *reasons])


def _how_to_verify(checks: list[Check]) -> str:
    named = {check.name: check for check in checks}
    lacking = [] if named["order"].passed else [named["order"]]
    if not (named["judge"].passed or named["openings"].passed):
        lacking.append(named["judge"])
    return " ".join(f"{check.detail} {check.remedy or ''}".strip() for check in lacking)
