"""The reference scorer as Inspect's scorer, and the figures of `llmlimits score` as its metrics."""

from collections import Counter
from collections.abc import Callable
from statistics import fmean
from typing import Any, TypeVar

from inspect_ai.event import ErrorEvent
from inspect_ai.log import transcript
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, Value, metric, scorer
from inspect_ai.solver import TaskState

from llmlimits.evaluating import score
from llmlimits.harnesses.questions import cell_label
from llmlimits.scoring.harnesses import was_refused
from llmlimits.scoring.summary import wilson_interval
from llmlimits.scoring.tally import Tally, Vote, mean_of
from llmlimits.scoring.verdict import Outcome

Factory = TypeVar("Factory", bound=Callable[..., Any])


def named_exactly(factory: Factory) -> Factory:
    """Makes Inspect register `factory` under the name given, however we are installed.

    It puts a module's package before the name, but in an editable install only if the
    distribution has the package's name, and ours has not. With no module, it adds nothing.
    """
    factory.__module__ = "llmlimits (no module)"
    return factory


@metric(name="llmlimits/by_cell", scores="unreduced")  # type: ignore[untyped-decorator,unused-ignore]
@named_exactly
def by_cell() -> Metric:
    """Accuracy with its interval, a count of each outcome, and each cell's accuracy."""

    def figures(scores: list[SampleScore]) -> Value:
        tally, labels = Tally(), {}
        for each in scores:
            row, outcome = each.sample_metadata or {}, (each.score.metadata or {})["outcome"]
            where = row["config"], "test", row["cell"]
            labels[where], votes = (row["config"], row["size"], cell_label(row)), tally.cells[where]
            votes[row["id"]] = (*votes.get(row["id"], ()), Vote(Outcome(outcome), None, False))
        cells = {
            labels[where][-1]: [votes for _, votes in tally.samples(where)]
            for where in sorted(labels, key=labels.__getitem__)
        }
        if not (rows := [votes for cell in cells.values() for votes in cell]):
            return {"accuracy": float("nan")}
        accuracy = fmean(map(mean_of, rows))
        low, high = wilson_interval(sum(map(mean_of, rows)), len(rows))
        outcomes = Counter(vote.outcome for votes in rows for vote in votes)
        return {
            "accuracy": accuracy,
            "low_95": low,
            "high_95": high,
            **{str(name): outcomes[name] for name in Outcome if name is not Outcome.MISSING},
            **{label: fmean(map(mean_of, cell)) for label, cell in cells.items()},
        }

    return figures


@scorer(metrics=[by_cell()], name="llmlimits/reference_scorer")  # type: ignore[untyped-decorator,unused-ignore]
@named_exactly
def reference_scorer() -> Scorer:
    async def judge_sample(state: TaskState, target: Target) -> Score:
        output = state.output
        reason = output.stop_reason if output.choices else None
        failed = any(isinstance(event, ErrorEvent) for event in transcript().events)
        failed |= was_refused(reason, output.usage and output.usage.output_tokens)
        verdict = score(
            state.metadata, output.completion, finish_reason="error" if failed else reason
        )
        return Score(
            value=float(verdict.correct),
            answer=verdict.extracted,
            explanation=f"{verdict.outcome} ({verdict.rule})" if verdict.rule else verdict.outcome,
            metadata={"outcome": str(verdict.outcome), **verdict.diagnostics},
        )

    return judge_sample
