"""The manual's GRPO step really trains a real model, on rewards that the arithmetic bears out."""

import json
import re
import sys

import pytest

import manual
from support import ROOT

WATCH = """
import json
before = [weights.clone() for weights in trainer.model.parameters()]
asked, [given] = [], trainer.reward_funcs

def watched(completions, **columns):
    rewards = given(completions, **columns)
    asked.extend(zip(columns["question"], completions, rewards))
    return rewards

trainer.reward_funcs[0] = watched
trainer.train()
moved = any((old != new).any() for old, new in zip(before, trainer.model.parameters()))
print(json.dumps([moved, asked, trainer.state.log_history[0]]))
"""


def test_one_grpo_step(tmp_path, with_real_models):
    [code] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/trl.md").read_text(), re.DOTALL)
    script = code.replace("trainer.train()", WATCH)
    printed = manual.run([sys.executable, "-c", script], tmp_path, with_real_models)
    moved, asked, log = json.loads(printed.splitlines()[-1])
    print(asked, log)
    rewards = [reward for _, _, reward in asked]
    assert set(rewards) == {0, 1}
    assert moved
    assert log["grad_norm"] > 0
    for name in ("reward", "llmlimits/algd/classic/operation=add/digits=2"):
        assert log[name] == pytest.approx(sum(rewards) / len(rewards))
    for question, [completion], reward in asked:
        total = sum(map(int, re.findall(r"\d+", question)))
        assert str(total) in completion["content"] or not reward
