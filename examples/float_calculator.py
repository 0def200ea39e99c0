"""Writes a predictions file for a stand-in model: a calculator that works in 64-bit floats.

    python examples/float_calculator.py out/algd predictions.jsonl [CONFIG]

Replace `ask` with a call to your own model.
"""

import json
import operator
import sys
from pathlib import Path

from datasets import load_dataset

OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
}


def ask(prompt: str) -> str:
    a, symbol, b = prompt.removeprefix("What is ").partition("?")[0].split()
    return f"#### {OPERATORS[symbol](float(a), float(b))}"


def main(folder: str, predictions: str, config: str | None = None) -> None:
    rows = load_dataset(folder, config, split="test")
    with Path(predictions).open("w", encoding="utf-8") as file:
        for row in rows:
            print(json.dumps({"id": row["id"], "response": ask(row["prompt"])}), file=file)


if __name__ == "__main__":
    main(*sys.argv[1:])
