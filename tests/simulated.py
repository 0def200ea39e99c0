"""A stand-in for a model, which is right half the time at a chosen size."""

import random


def respond(row, breaks_at, dice):
    if dice.random() < 1 / (1 + (max(row["size"], 0.3) / breaks_at) ** 3):
        return {"response": f"Worked out.\n#### {row['answer']}"}
    if dice.random() < 0.1:
        return {"response": "First we", "finish_reason": "length"}
    parts = row["answer"].split() if " " in row["answer"] else list(row["answer"])
    place = int(dice.betavariate(3, 3) * len(parts))
    if dice.random() < 0.15 and len(parts) > 1:
        del parts[place]
    else:
        parts[place] = "Ka1" if " " in row["answer"] else "01"[parts[place] == "0"]
    return {"response": "#### " + " "[: " " in row["answer"]].join(parts)}


def predictions(rows, model, breaks_at):
    dice = random.Random(model)
    return [{"id": row["id"], "model": model} | respond(row, breaks_at, dice) for row in rows]
