"""An OpenAI-compatible server on loopback whose replies are right, wrong and in between."""

from chat_double import ChatServer, completion, failure
from llmlimits import solution
from llmlimits.registry import load_generator
from support import build, group_by


def reply_to(row, turn):
    """The text and finish reason, and whether that is right. Exact match on the text would err."""
    answer = row["answer"]
    return [
        (f"Let me see.\n\n{'Hmm. ' * 300}\n\n{solution(row)}", "stop", True),
        (f"<think>#### {answer}</think>I cannot tell.", "stop", False),
        (f"<think>#### 77777</think>\n#### {answer}", "stop", True),
        ("#### 77777", "stop", False),
        ("<think>First I", "length", False),
        (None, "stop", False),
        (f"#### {answer}", "stop", True),
    ][turn % 7]


class ScriptedModel(ChatServer):
    def __init__(self, rows, failing=()):
        """A row in `failing` gets an error the first time that it is asked."""
        super().__init__()
        self.rows, self.requests, self.marks, self._failing = rows, self.bodies, {}, failing

    def answer(self, prompt, attempt):
        place, row = next(
            (place, row)
            for place, row in enumerate(self.rows)
            if prompt.startswith(row["question"] + "\n")
        )
        marks = self.marks.setdefault(row["id"], [])
        if row in self._failing and attempt == 1:
            return failure(400, "The model is asleep.")
        text, reason, is_right = reply_to(row, place + attempt - 1)
        marks.append(is_right)
        return completion(text, reason)

    def accuracy(self, rows):
        """What the script says that it got right, without asking any scorer."""
        marks = [self.marks[row["id"]] or [False] for row in rows]
        return sum(sum(each) / len(each) for each in marks) / len(rows)

    def accuracy_by_cell(self):
        cells = group_by(self.rows, "config", "cell")
        return {label(*where): self.accuracy(rows) for where, rows in cells.items()}


def two_rows_a_cell(out, dataset, seed):
    """Of the default config, which a harness's task asks."""
    config = load_generator(dataset).configs[0].name
    return build(out, dataset, f"--config {config} --seed {seed} --test 2 --train 0 --validation 0")


def cells_of(summary):
    return {label(cell["config"], cell["cell"]): cell["accuracy"] for cell in summary["cells"]}


def label(config, cell):
    return "/".join([config, *cell.split(",")])
