"""The lens, on tiny models with random weights, and on SmolLM2-135M."""

import json
import shutil
import subprocess
import sys
from string import printable

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer, decoders, models

import llmlimits
from llmlimits.lens import lenses, measures
from llmlimits.lens.asking import Asked, Reply, answer_states, ask, read_reply, replies
from llmlimits.lens.model import Model
from llmlimits.lens.picture import picture
from llmlimits.scoring.verdict import Outcome
from support import contents, refuse, succeed

LEAD = "The answer is"
QUICK = "--rows 4 --train-rows 30 --steps 2 --given 1"
VOCABULARY = ["<end>", *printable, " -", "$^$"]
SIZES = {
    "vocab_size": len(VOCABULARY),
    "hidden_size": 16,
    "intermediate_size": 32,
    "num_hidden_layers": 3,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "max_position_embeddings": 256,
    "initializer_range": 0.3,
    "eos_token_id": 0,
    "bos_token_id": 0,
    "pad_token_id": 0,
}


def save_model(folder, kind="llama", seed=0, **settings):
    torch.manual_seed(seed)
    config = transformers.AutoConfig.for_model(kind, **SIZES | settings)
    network = transformers.AutoModelForCausalLM.from_config(config)
    for name, weights in network.named_parameters():
        if "norm" in name or "ln_" in name:  # With gains of 1, norming twice would go unseen.
            weights.data.uniform_(0.5, 1.5)
    network.save_pretrained(folder)
    letters = Tokenizer(models.BPE({t: n for n, t in enumerate(VOCABULARY)}, [(" ", "-")]))
    letters.decoder = decoders.Fuse()
    transformers.PreTrainedTokenizerFast(tokenizer_object=letters).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return save_model(tmp_path_factory.mktemp("llama"))


@pytest.fixture(scope="module")
def model(folder):
    return Model(str(folder))


def asked_rows(model, count=12, split="test"):
    """Differences, whose answers vary in sign and in length."""
    rows = llmlimits.generate(
        "algd", split=split, rows=count, axes={"operation": "sub", "digits": 3}
    )
    return [ask(model, row, LEAD) for row in rows.to_pylist()]


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("llama", {}),
        ("gpt2", {}),
        ("gpt_neox", {}),
        ("qwen3", {"head_dim": 8}),
        ("gemma2", {"head_dim": 8, "final_logit_softcapping": 2.0}),
    ],
)
def test_each_layer_reads_as_the_model_cut_off_there(tmp_path, kind, settings):
    model = Model(str(save_model(tmp_path, kind, **settings)))
    rows = asked_rows(model)
    read = list(map(lenses.LogitLens(model).log_probabilities, answer_states(model, rows)))
    decoder = model.network.get_decoder()
    blocks = decoder.h if kind == "gpt2" else decoder.layers
    for layer in (3, 2, 1):
        del blocks[layer:]
        for asked, seen in zip(rows, read, strict=True):
            tokens = model.tokenizer.encode(
                f"{asked.row['question']}\n{LEAD} {asked.row['answer']}"
            )
            logits = model.network(torch.tensor([tokens]), use_cache=False).logits[0]
            wanted = logits[-len(asked.answer) - 1 : -1].log_softmax(-1)
            torch.testing.assert_close(seen[layer], wanted, atol=1e-4, rtol=0)


def test_the_prompt_tells_nothing_of_the_answer(model):
    rows = asked_rows(model)
    assert {len(asked.space) for asked in rows} == {0, 1}
    for asked in rows:
        assert model.tokenizer.decode(asked.prompt + asked.given(0)).endswith(LEAD)
        assert model.tokenizer.decode(asked.answer).strip() == asked.row["answer"]
        assert model.tokenizer.decode(asked.given(1)) == " " + asked.row["answer"][0]


def test_replies_are_greedy_whatever_the_models_own_settings(tmp_path):
    own = transformers.GenerationConfig(do_sample=True, repetition_penalty=9.0, eos_token_id=0)
    own.save_pretrained(save_model(tmp_path))
    model = Model(str(tmp_path))
    rows = asked_rows(model)
    for asked, reply in zip(rows, replies(model, rows, 1), strict=True):
        tokens = asked.prompt + asked.given(1)
        for _ in range(12):
            tokens += [int(model.network(torch.tensor([tokens])).logits[0, -1].argmax())]
        assert reply.text.startswith(asked.row["answer"][0])
        assert model.tokenizer.decode(tokens[len(asked.prompt) :]).lstrip().startswith(reply.text)


@pytest.mark.parametrize(
    ("text", "ends", "outcome"),
    [
        (" 1,106.", True, "correct"),
        (" 1106\nNo, 5", False, "correct"),
        (" 11060", True, "wrong"),
        (" unknown", True, "no_answer"),
        (" 1090 + 16", False, "truncated"),
    ],
)
def test_the_scorer_judges_the_first_line(model, text, ends, outcome):
    row = {"dataset": "algd", "question": "What is 1090 + 16?", "answer": "1106"}
    tokens = model.tokenizer.encode(text) + [0, 0] * ends
    assert read_reply(model, ask(model, row, LEAD), tokens).outcome == outcome


def test_a_token_emerges_where_it_stays_on_top():
    def seen(*columns):
        return measures.View(torch.tensor(columns).T, None, None)

    rows = [Asked({}, [], [], [7, 8])] * 3
    views = [seen([7, 1, 7, 7], [8, 8, 8, 8]), seen([1, 1, 1, 7], [8, 8, 5, 5])]
    unaided = [Reply("", Outcome(name)) for name in ("correct", "wrong", "truncated")]
    found = measures.emergence(rows, unaided, [*views, views[0]])
    names = "answers", "token", "rows", "layers", "median_layer_of_other"
    assert [tuple(map(token.get, names)) for token in found] == [
        ("correct", 1, 1, [2], None),
        ("correct", 2, 1, [0], None),
        ("wrong", 1, 1, [3], None),
        ("wrong", 2, 1, [], 2),
    ]


def test_a_view_of_a_long_answer_has_each_tokens_figures(model):
    row = llmlimits.generate("algd", rows=1, axes={"operation": "add", "digits": 19}).to_pylist()[0]
    asked, lens = ask(model, row, LEAD), lenses.LogitLens(model)
    [states] = answer_states(model, [asked])
    seen, read = measures.view(lens, states, asked.answer), lens.log_probabilities(states)
    loss = torch.nn.functional.nll_loss(read[1], torch.tensor(asked.answer), reduction="none")
    kl = torch.nn.functional.kl_div(read[1], read[-1], reduction="none", log_target=True).sum(-1)
    torch.testing.assert_close(seen.cross_entropy[1], loss)
    torch.testing.assert_close(seen.divergence[1], kl)
    assert picture(model, asked, Reply("$^$", Outcome.WRONG), {"logit": seen})[1:4] == b"PNG"


def test_given_prefix_counts_only_rows_with_a_token_left(model, monkeypatch):
    rows = [Asked({}, [], [], [1] * length) for length in (1, 2, 3)]
    right, wrong = Reply("", Outcome.CORRECT), Reply("", Outcome.WRONG)
    monkeypatch.setattr(measures, "replies", lambda model, rows, given: [right] * len(rows))
    found = measures.given_prefix(model, rows, [right, right, wrong], 9)
    figures = [(test["rows"], test["accuracy"], test["unaided_accuracy"]) for test in found]
    assert figures == [(3, 2 / 3, 2 / 3), (2, 1, 0.5), (1, 1, 0)]


def test_each_step_of_tuning_lowers_the_divergence(model):
    states = torch.cat(answer_states(model, asked_rows(model, 60, "train")), 1)
    tuned = [lenses.train(model, states, steps, {}) for steps in (0, 100)]
    read = [lens.log_probabilities(states) for lens in [lenses.LogitLens(model), *tuned]]
    logit, start, end = (lenses.divergence(each[-1], each).mean(1) for each in read)
    assert (end < start)[:-1].all()
    assert (start < logit)[:-1].all()
    assert torch.equal(read[0][-1], read[2][-1])


def test_a_saved_lens_gives_the_same_findings_and_fits_only_its_model(folder, tmp_path):
    first = succeed(f"lens algd {QUICK} --model", folder, "--out", tmp_path / "first")
    reuse = f"lens algd {QUICK} --out", tmp_path / "second", "--tuned"
    saved = tmp_path / "first/tuned-lens.safetensors"
    other = save_model(tmp_path / "other", seed=1)
    assert "was trained for" in refuse(*reuse, saved, "--model", other)
    for wrong in (folder / "model.safetensors", folder / "config.json"):
        assert "is not a lens" in refuse(*reuse, wrong, "--model", folder)
    assert succeed(*reuse, saved, "--model", folder) == first
    one, two = (
        json.loads((tmp_path / f"{n}/findings.json").read_text()) for n in ("first", "second")
    )
    assert one == two
    assert one["cell"] == one["tuned_on"]["cell"] == "operation=add,digits=2"


@pytest.mark.parametrize("dataset", ["automata", "chess", "expressions", "word_problems"])
def test_other_datasets(tmp_path, dataset):
    folder = save_model(tmp_path / "model", max_position_embeddings=4096)
    succeed(f"lens {dataset} --logit-only --rows 2 --model", folder, "--out", tmp_path / "out")
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"findings.json", "row.png"}
    findings = json.loads((tmp_path / "out/findings.json").read_text())
    assert findings["given_prefix"][0]["rows"] == len(findings["replies"]) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--model nobody/nothing", "cannot load the model 'nobody/nothing'"),
        ("--set digits=1", "Pass --logit-only"),
        ("--set digits=2,3", "Set digits to one value"),
        ("--row 4", "--row must be below 4"),
        ("--set digits=200", "takes 256"),
        ("--config none", "unknown config"),
    ],
)
def test_mistakes(folder, tmp_path, options, message):
    assert message in refuse(f"lens algd {QUICK} --model", folder, options, "--out", tmp_path / "o")
    assert not (tmp_path / "o").exists()


def test_no_file_is_overwritten(folder, tmp_path):
    (tmp_path / "row.png").write_text("mine")
    before = contents(tmp_path)
    assert "row.png exists" in refuse("lens algd --model", folder, "--out", tmp_path)
    assert "not a folder" in refuse("lens algd --model", folder, "--out", tmp_path / "row.png/in")
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("kind", "settings"), [("bert", {}), ("mamba", {}), ("cohere", {"logit_scale": 0.5})]
)
def test_an_architecture_that_would_be_misread_is_refused(tmp_path, kind, settings):
    with pytest.raises(llmlimits.InputError, match="cannot read the architecture"):
        Model(str(save_model(tmp_path, kind, **settings)))


@pytest.mark.parametrize("fault", ["pickle", "own code", "lost weights", "no tokenizer"])
def test_an_unsafe_or_partial_model_is_refused(folder, tmp_path, fault):
    copy = shutil.copytree(folder, tmp_path / "copy")
    weights = load_file(folder / "model.safetensors")
    if fault == "pickle":
        torch.save(weights, copy / "pytorch_model.bin")
        (copy / "model.safetensors").unlink()
    elif fault == "own code":
        classes = {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"}
        (copy / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": classes}))
        (copy / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    elif fault == "lost weights":
        del weights["model.norm.weight"]
        save_file(weights, copy / "model.safetensors")
    else:
        for path in copy.glob("tokenizer*"):
            path.unlink()
    with pytest.raises(llmlimits.InputError, match="cannot load the model"):
        Model(str(copy))
    assert not (tmp_path / "ran").exists()


ON_SMOLLM2 = """
import json, torch, llmlimits
from llmlimits.lens import lenses, measures
from llmlimits.lens.asking import answer_states, ask
from llmlimits.lens.model import Model

model = Model("HuggingFaceTB/SmolLM2-135M-Instruct")
def rows(split, count):
    cell = {"operation": "add", "digits": 2}
    table = llmlimits.generate("algd", split=split, rows=count, axes=cell)
    return [ask(model, row, "The answer is") for row in table.to_pylist()]
test = rows("test", 6)
states = answer_states(model, test)
tuned = lenses.train(model, torch.cat(answer_states(model, rows("train", 16)), 1), 1, {})
first = test[0]
logits = model.network(torch.tensor([first.prompt + first.space + first.answer])).logits[0]
gaps = model.logits(states[0][-1]) - logits[-len(first.answer) - 1 : -1]
found = {"gap": float(gaps.abs().max())}
for name, lens in {"logit": lenses.LogitLens(model), "tuned": tuned}.items():
    views = [measures.view(lens, each, asked.answer) for each, asked in zip(states, test)]
    found[name] = measures.divergence_by_layer(views)
print(json.dumps(found))
"""


def test_on_smollm2_the_last_layer_is_the_model_and_tuning_helps(with_real_models):
    command = [sys.executable, "-c", ON_SMOLLM2]
    done = subprocess.run(command, env=with_real_models, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    assert found["gap"] < 1e-3  # Batches of other shapes round differently.
    assert len(found["logit"]) == 31
    assert found["logit"][-1] == found["tuned"][-1] == 0
    assert sum(found["tuned"]) < sum(found["logit"]) / 2
