"""Prints gallery.md: one row of the release for each config, and a worked solution per dataset."""

import llmlimits
from llmlimits.protocol import Generator
from llmlimits.registry import dataset_names, load_generator

INTRODUCTION = """\
# Gallery

One test row of the release for each config; twins are shown together. The prompt is the question
and a line that asks for `#### <answer>`. `make gallery` writes this page."""


def sections(generator: Generator) -> list[str]:
    parts = [f"## {generator.name}", generator.summary]
    for config in generator.released_configs:
        cells = sorted(config.cells({}), key=lambda cell: cell.number(config.size_axis))
        # A little way into the grid: past the trivial cells, and short enough to read.
        axes = config.without_twin_axis(cells[len(cells) // 4]).axes
        rows = llmlimits.generate(generator.name, config.name, rows=1, axes=axes).to_pylist()
        parts += [f"### {config.name}", config.summary]
        for row in rows:
            shown = f"{row['question']}\nAnswer: {row['answer']}"
            parts += [f"`{row['cell']}`, id `{row['id']}`:", f"```text\n{shown}\n```"]
        if config is generator.configs[0]:
            solution = f"```text\n{llmlimits.solution(rows[-1])}\n```"
            parts += ["<details>\n<summary>Worked solution</summary>", solution, "</details>"]
    return parts


if __name__ == "__main__":
    generators = map(load_generator, dataset_names())
    print(INTRODUCTION, *(part for each in generators for part in sections(each)), sep="\n\n")
