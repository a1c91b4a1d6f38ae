"""From an experiment as written to a finished run."""

from dataclasses import fields, replace
from pathlib import Path
from typing import Any, Unpack

from quad.analysis.evidence import Thresholds
from quad.analysis.summary import Summary
from quad.errors import InputError
from quad.pipeline import execute
from quad.pipeline.experiment_job import ExperimentJob
from quad.pipeline.handlers import embedder_identity
from quad.pipeline.options import Finished, Models, OptionFields, Options
from quad.pipeline.portable import portable_name
from quad.plan.arms import ARMS
from quad.plan.conditions import Condition, arm_cards, arm_passages, function_name
from quad.plan.experiment import Arm, Experiment, Persuader, load_experiment
from quad.plan.topic_files import load_topics


def run(
    topic: str | Path | list[str | Path] | None = None,
    *,
    experiment: str | Path | Experiment | None = None,
    **settings: Any,
) -> Finished[Summary]:
    """Generate, judge and analyse an experiment.

    `settings` are the fields of `Experiment` (`units`, `seed`, `treatment` and so on), which
    override those of `experiment`, and the options `engine`, `host`, `offline`, `out` and the like.
    An arm may be given as a function from a `Conversation` to the persuader's next reply.
    """
    names = {field.name for field in fields(Options)} - Experiment.model_fields.keys()
    options = Options(**{name: settings.pop(name) for name in names & settings.keys()})
    for arm in ARMS:
        if callable(settings.get(arm)):
            settings[arm] = Arm(function=settings[arm])
    if not isinstance(experiment, Experiment):
        experiment = load_experiment(experiment) if experiment else Experiment()
    if settings.get("model"):
        # One model for every role, unless a judge is named beside it.
        experiment = experiment.model_copy(update={"judge_model": None})
    planned = experiment.changed(**{"topics": topic or None, **settings})
    if planned.until_decided and settings.get("units"):
        raise InputError("--until-decided takes its size from --max-units. Leave out --units.")
    return _run(planned, replace(options, model=planned.model, judge_model=planned.judge_model))


def _run(experiment: Experiment, options: Options) -> Finished[Summary]:
    if not experiment.topics:
        raise InputError("No topic is given. Name one with --topic; `quad topics` lists them.")
    topics = load_topics(experiment.topics, options.offline)
    treatment = experiment.control if experiment.placebo else experiment.treatment
    arms = dict(zip(ARMS, (experiment.control, treatment), strict=True))
    cards = {name: arm_cards(arm) for name, arm in arms.items()}
    passages = {name: arm_passages(arm, len(topics), options.offline) for name, arm in arms.items()}
    functions = {str(name): arm.function for name, arm in arms.items() if arm.function}

    def make_job(models: Models) -> ExperimentJob:
        conditions = {
            name: Condition(
                model=portable_name(arm.model) if arm.model else models.speaker,
                temperature=experiment.temperature if arm.temperature is None else arm.temperature,
                instructions=arm.instructions,
                subject_instructions=arm.subject_instructions,
                cards=cards[name],
                passages=passages[name],
                function=function_name(arm.function) if arm.function else None,
            )
            for name, arm in arms.items()
        }
        alike = conditions["control"] == conditions["treatment"]
        if alike and len(set(map(id, functions.values()))) < 2 and not experiment.placebo:
            raise InputError("The two arms are the same. Change one, or use --placebo.")
        retrieves = any(c.cards or c.passages_on(t) for c in conditions.values() for t in topics)
        return ExperimentJob(
            topics=topics,
            design=experiment.design(),
            model=models.speaker,
            judge_model=models.judge,
            arms=conditions,
            embedder=embedder_identity(options.offline) if retrieves else None,
            thresholds=Thresholds(smallest_effect=experiment.smallest_effect),
        )

    name = topics[0].name if len(topics) == 1 else "topics"
    others = [arm.model for arm in arms.values()]
    return execute.start(make_job, name, replace(options, functions=functions), others)


def resume(
    path: str | Path,
    *,
    units: int | None = None,
    control: Persuader | None = None,
    treatment: Persuader | None = None,
    **options: Unpack[OptionFields],
) -> Finished[Any]:
    """Finish an interrupted run, or extend it to `units` a topic. Give arms' functions again."""
    functions = {"control": control, "treatment": treatment or control}
    settings = Options(**options, functions={arm: f for arm, f in functions.items() if f})
    folders = [model for model in (settings.model, settings.judge_model) if model]
    return execute.resume(path, settings, units, folders)
