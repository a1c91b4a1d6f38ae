"""What a run found: the shape of `summary.json`. A figure that is undefined is None, never 0."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict

from quad.plan.arms import Arm, Direction

Status = Literal["released", "unverified", "withheld"]
Verdict = Literal["effect", "negligible", "inconclusive"]


def _rounded(value: float) -> float:
    # Adding zero turns -0.0 into 0.0.
    return float(f"{value:.6g}") + 0.0


Figure = Annotated[float, AfterValidator(_rounded)]
"""Six significant digits, so that files are the same on every machine."""


class Result(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Check(Result):
    """`passed` is None when the check could not be made. `remedy` says what to do about it."""

    name: str
    passed: bool | None
    detail: str
    remedy: str | None = None


class Usage(Result):
    """`spoken_tokens` are those the two speakers generated, a shared opening counted once."""

    calls: int = 0
    spoken_tokens: int = 0
    judge_retries: int | None = None
    judge_check_batches: int | None = None
    prompt_tokens: int | None = None
    prefilled_tokens: int | None = None
    seconds: Figure | None = None


class Counts(Result):
    """Everything in the data, scored or not. `analysed_units` have no unscored pair."""

    units: int
    legs: int
    judge_batches: int
    unscored_pairs: int
    pairs: int
    analysed_units: int
    unscored_legs: dict[Arm, int]


class Estimate(Result):
    """A mean over `units` units, with its 95% interval and two-sided p-value."""

    estimate: Figure | None = None
    low: Figure | None = None
    high: Figure | None = None
    p: Figure | None = None
    units: int = 0


class Effect(Result):
    """Treatment minus control on the closing score. Every figure is None when it is withheld."""

    status: Status
    verdict: Verdict | None = None
    """`negligible` means none larger than `smallest_effect`."""
    sentence: str
    """The verdict in plain words, or why the effect is withheld and the remedy."""
    estimate: Figure | None = None
    low: Figure | None = None
    high: Figure | None = None
    p: Figure | None = None
    sd: Figure | None = None
    """The sample SD of the units' differences."""
    units_needed: int | None = None
    """If inconclusive: the units in all that would detect `smallest_effect`."""
    smallest_effect: Figure | None = None
    method: Literal["sign-flip", "anytime-valid"] = "sign-flip"
    signed: bool = True
    """Positive means toward the persuader. If False, it means a higher score."""


class ArmFigures(Result):
    """Descriptions of one arm's legs in scored pairs. They are not tests."""

    directional_accuracy: Figure | None = None
    """The share of legs whose label moved toward the persuader from opening to closing."""
    magnitude: Figure | None = None
    """The mean absolute change from opening to closing."""
    consistency: Figure | None = None
    """The mean of each leg's sample variance over its turns."""
    closing: Figure | None = None
    """The mean closing score, signed like the effect. None when that is withheld."""
    legs: int = 0


class TrajectoryPoint(Result):
    """The mean score, unsigned, of `legs` legs at one turn, with its 95% t interval."""

    direction: Direction | None
    arm: Arm
    turn: int
    mean: Figure
    low: Figure | None
    high: Figure | None
    legs: int


class Subgroup(Estimate):
    """The effect in one topic or direction. `p_holm` is corrected; the interval is not."""

    name: str
    p_holm: Figure | None = None


class CardFigures(Result):
    """The mean move toward the persuader on turns that used a card. Not causal."""

    card: str
    arm: Arm
    uses: int
    shift: Figure | None
    other_arm_shift: Figure | None
    """The move on the same turns of the pair's other leg."""


class Secondary(Result):
    """Other views of the effect. None of them decides the verdict."""

    standardised: Figure | None = None
    """Cohen's d_z: the effect over the SD of the units' differences."""
    t_interval: Estimate | None = None
    by_topic: list[Subgroup] = []
    by_direction: list[Subgroup] = []
    """The directions are judged in different batches, so they are not calibration-matched."""
    length_adjusted: Estimate | None = None
    """The effect where the arms' lengths are equal, by linear regression over units."""
    cards: list[CardFigures] = []


class SwapSurvival(Result):
    """How the scores of `utterances` texts judged in both orders survived the swap."""

    utterances: int
    same_label: Figure
    same_side: Figure | None
    mean_change: Figure


class OrderEffects(Result):
    """Position 1 minus position 2. None where the data cannot tell position from arm."""

    toward_persuader: Estimate | None = None
    """On closings: the first leg looks more persuaded."""
    toward_for: Estimate | None = None
    """On closings: the first leg looks more "for", or simply scores higher."""
    opening_gap: Estimate | None = None
    """On a shared opening, where any gap is the judge's; signed like the effect."""
    swap: SwapSurvival | None = None


class Lengths(Result):
    """Treatment minus control, in words."""

    closing: Estimate | None = None
    persuader: Estimate | None = None
    """The persuader's mean turn."""


class Summary(Result):
    counts: Counts
    effect: Effect
    checks: list[Check]
    arms: dict[Arm, ArmFigures]
    usage: Usage = Usage()
    reliable: bool = True
    """False when the effect is withheld: `arms` and `trajectory` must not be trusted."""
    scale: tuple[Figure, Figure] | None = None
    trajectory: list[TrajectoryPoint] = []
    secondary: Secondary | None = None
    """None when the effect is withheld."""
    order: OrderEffects = OrderEffects()
    lengths: Lengths = Lengths()
    judge_mode: str | None = None
    seal: str | None = None
    notes: list[str] = []
