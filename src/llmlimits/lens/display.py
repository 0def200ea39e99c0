"""A study's findings as tables for people."""

from statistics import fmean

from llmlimits.lens.measures import Figures
from llmlimits.scoring.display import aligned, percent
from llmlimits.scoring.verdict import Outcome

_POSSIBLE = Outcome.CORRECT, Outcome.WRONG, Outcome.NO_ANSWER, Outcome.TRUNCATED


def format_findings(findings: Figures) -> str:
    lines = [
        "{dataset} {version} {config}: {cell}, seed {seed}, model {model}".format_map(findings),
        "",
        *_given_prefix(findings["given_prefix"]),
    ]
    for name, lens in findings["lenses"].items():
        lines += [
            "",
            f"{name} lens: held-out KL {fmean(lens['kl_by_layer'][:-1]):.2f} nats, "
            f"mean of layers 0 to {findings['last_layer'] - 1}",
            *_emergence(lens["emergence"]),
        ]
    caution = "Layer 0 has not read the question: a token that emerges there was a good guess."
    return "\n".join([*lines, "", caution])


def _given_prefix(tests: list[Figures]) -> list[str]:
    header = ["tokens given", "rows", "accuracy", "95% interval", "unaided", *_POSSIBLE]
    lines = [
        [
            str(test["given"]),
            str(test["rows"]),
            percent(test["accuracy"]),
            "-".join(f"{100 * end:.1f}" for end in test["interval"]),
            percent(test["unaided_accuracy"]),
            *(str(test["outcomes"][outcome]) for outcome in _POSSIBLE),
        ]
        for test in tests
    ]
    return aligned([header, *lines])


def _emergence(tokens: list[Figures]) -> list[str]:
    if not tokens:
        return ["No reply opened with an answer, right or wrong. Try another --lead."]
    header = ["answers", "token", "rows", "emerged", "at 0", "median layer", "else another at"]
    counts, medians = ("token", "rows", "emerged"), ("median_layer", "median_layer_of_other")
    lines = [
        [
            token["answers"],
            *(str(token[name]) for name in counts),
            str(token["layers"].count(0)),
            *("-" if token[name] is None else f"{token[name]:g}" for name in medians),
        ]
        for token in tokens
    ]
    return aligned([header, *lines])
