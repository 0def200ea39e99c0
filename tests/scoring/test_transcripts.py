"""A response that is the whole decoded conversation, as `tokenizer.decode` gives it."""

import pytest

import llmlimits

TURNS = {
    "chatml": "{role}\n{text}\n",
    "chatml with its tokens": "<|im_start|>{role}\n{text}<|im_end|>\n",
    "llama": "{role}\n\n{text}",
    "llama with its tokens": "<|start_header_id|>{role}<|end_header_id|>\n\n{text}<|eot_id|>",
    "gemma": "{gemma_role}\n{text}\n",
    "labels": "{Role}: {text}\n\n",
}


def transcript(form, *turns):
    return "".join(
        TURNS[form].format(
            role=role, Role=role.title(), gemma_role=role.replace("assistant", "model"), text=text
        )
        for role, text in turns
    )


@pytest.mark.parametrize("form", TURNS)
@pytest.mark.parametrize("dataset", ["algd", "automata", "chess", "expressions", "word_problems"])
def test_only_the_reply_to_our_question_is_read(dataset, form):
    example, *_, row = llmlimits.generate(dataset, rows=2).to_pylist()
    prompt = [
        ("system", f"Today Date: 26 Jul 2024\nAnswer like this:\n#### {row['answer']}"),
        ("user", example["prompt"]),
        ("assistant", f"#### {example['answer']}"),
        ("user", row["prompt"]),
    ]
    for reply in (row["answer"], f"The answer is {row['answer']}.", "I cannot do that.", ""):
        whole = llmlimits.score(row, transcript(form, *prompt, ("assistant", reply)))
        assert whole[:2] == llmlimits.score(row, reply)[:2]
        assert whole.correct == (row["answer"] in reply)


def test_a_turn_that_the_model_made_up_is_not_its_reply():
    row = {"dataset": "algd", "question": "What is 38 * 24?", "answer": "912"}
    made_up = "User: What is 38 * 24?\n912.\nUser: What is 2 + 2?\nAssistant: 4"
    assert llmlimits.score(row, made_up).correct
