import json
import shutil

import pytest

from spanlock.cases import Case, Pair, Variant
from spanlock.errors import SpanlockError
from spanlock.specs import load_system
from spanlock.systems import Answer, Flaw, Monitor, predict
from spanlock.systems.events import UNMONITORED
from spanlock.systems.options import HuggingFaceOptions
from spanlock.systems.protocol import PredictionError
from spanlock.training.settings import Settings, Start

pytestmark = pytest.mark.extras

WORDS = ["<pad>", "</s>", "<unk>", "user", "bot", "\n", *"abcdefghij"]
LIMIT = 48
SENTENCES = ["a b c d e f g h", "c", "j i h", "b b a d e", "f a"]


@pytest.fixture(scope="module")
def transformers():
    pytest.importorskip("torch")
    return pytest.importorskip("transformers")


@pytest.fixture(scope="module")
def models(transformers, tmp_path_factory):
    """Folders with tiny random models, whose own settings ask for sampling."""
    tokenizers = pytest.importorskip("tokenizers")
    vocabulary = {word: number for number, word in enumerate(WORDS)}
    words = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, "<unk>"))
    words.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    shared = {"vocab_size": len(WORDS), "pad_token_id": 0, "eos_token_id": 1, "bos_token_id": 1}
    decoder = transformers.GPT2Config(
        n_positions=LIMIT, n_embd=16, n_layer=1, n_head=2, initializer_range=1.0, **shared
    )
    seq2seq = transformers.T5Config(
        d_model=16, d_kv=8, d_ff=16, num_layers=1, num_heads=2, decoder_start_token_id=0,
        initializer_factor=5.0, **shared,
    )  # fmt: skip
    root = tmp_path_factory.mktemp("models")
    transformers.set_seed(1)
    for name, model in {
        "seq2seq": transformers.T5ForConditionalGeneration(seq2seq),
        "chat": transformers.GPT2LMHeadModel(decoder),
        "plain": transformers.GPT2LMHeadModel(decoder),
    }.items():
        model.generation_config.update(do_sample=True, temperature=5.0, repetition_penalty=9.0)
        model.save_pretrained(root / name)
        transformers.PreTrainedTokenizerFast(
            tokenizer_object=words,
            pad_token="<pad>",
            eos_token="</s>",
            unk_token="<unk>",
            model_max_length=LIMIT if name == "seq2seq" else None,
            chat_template="user {{ messages[0].content }} bot" if name == "chat" else None,
        ).save_pretrained(root / name)
    return root


def load(folder, monitor=UNMONITORED, **options):
    chosen = HuggingFaceOptions(**{"prompt": "j {sentence}", "device": "cpu", **options})
    return load_system(f"hf:{folder}", monitor, options=chosen)


@pytest.mark.parametrize("kind", ["seq2seq", "chat"])
def test_batched_answers_are_those_of_plain_greedy_decoding(transformers, models, kind):
    torch = pytest.importorskip("torch")
    loader = {"seq2seq": "AutoModelForSeq2SeqLM", "chat": "AutoModelForCausalLM"}[kind]
    model = getattr(transformers, loader).from_pretrained(models / kind)

    def greedy(sentence):
        prompt = f"user j {sentence} bot" if kind == "chat" else f"j {sentence}"
        ids, written = [WORDS.index(word) for word in prompt.split()], []
        while len(written) < 6 and 1 not in written:
            inputs = {"input_ids": ids + written}
            if kind == "seq2seq":
                inputs = {"input_ids": ids, "decoder_input_ids": [0, *written]}
            logits = model(**{name: torch.tensor([row]) for name, row in inputs.items()}).logits
            written.append(int(logits[0, -1].argmax()))
        text = " ".join(WORDS[token] for token in written if token > 1)
        return Answer(text, None if 1 in written else Flaw.TRUNCATED)

    expected = list(map(greedy, SENTENCES))
    assert len(set(expected)) > 1
    assert load(models / kind, max_new_tokens=6, batch_size=3).correct(SENTENCES) == expected


@pytest.mark.parametrize("kind", ["seq2seq", "chat", "plain"])
def test_an_answer_does_not_depend_on_its_batch_even_near_the_models_limit(models, kind):
    system, sentences = load(models / kind), [*SENTENCES, "a b " * 10]
    assert system.correct(sentences) == [system.correct([one])[0] for one in sentences]


def test_a_plain_language_models_answer_ends_with_its_first_line(models):
    answers = load(models / "plain").correct(SENTENCES + list("abcdefghij"))
    assert any(answer.text.endswith(" ") and not answer.flaw for answer in answers)
    assert not any("\n" in answer.text.lstrip() for answer in answers)


@pytest.mark.parametrize(("kind", "length"), [("seq2seq", LIMIT), ("chat", LIMIT // 2)])
def test_a_sentence_too_long_for_the_model_is_reported_and_left_whole(models, kind, length):
    long, log = " ".join("a" * length), []
    answers = predict(load(models / kind), ["a", long], monitor=Monitor(log=log.append))
    assert answers[0].flaw is not Flaw.TOO_LONG
    assert answers[1] == Answer(long, Flaw.TOO_LONG)
    assert any("too long for the model" in line and "line 2" in line for line in log)


def test_generation_can_be_cancelled(models):
    def check():
        raise InterruptedError

    with pytest.raises(InterruptedError):
        predict(load(models / "chat"), SENTENCES, monitor=Monitor(check=check))


def test_a_models_own_code_never_runs(models, tmp_path):
    folder = shutil.copytree(models / "chat", tmp_path / "model")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(PredictionError, match="code of its own"):
        load(folder)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [({"n_layer": 2}, "lacks weights"), ({"architectures": ["BertForMaskedLM"]}, "an encoder")],
)
def test_a_model_that_cannot_write_text_is_refused(models, tmp_path, change, message):
    config = shutil.copytree(models / "chat", tmp_path / "model") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    with pytest.raises(PredictionError, match=message):
        load(config.parent)


def test_a_folder_without_a_model_or_an_unknown_device_is_a_plain_error(models, tmp_path):
    with pytest.raises(PredictionError, match="Cannot load"):
        load(tmp_path)
    with pytest.raises(PredictionError, match="Cannot use the device"):
        load(models / "chat", device="abacus")


@pytest.mark.parametrize("place", ["hf", "seq2seq", "encoder", "tagger", "suggestions"])
def test_a_folder_without_tokenizer_files_is_refused(transformers, models, tmp_path, place):
    from spanlock.suggestions.model import MaskedModel  # noqa: PLC0415
    from spanlock.training.seq2seq import Seq2Seq  # noqa: PLC0415
    from spanlock.training.tagger import MANIFEST, Tagger  # noqa: PLC0415

    t5, bert = tmp_path / "t5", tmp_path / "bert"
    shutil.copytree(models / "seq2seq", t5, ignore=shutil.ignore_patterns("tokenizer*"))
    config = transformers.BertConfig(
        vocab_size=9, hidden_size=8, num_hidden_layers=1, num_attention_heads=1, intermediate_size=8
    )
    transformers.BertForMaskedLM(config).save_pretrained(bert)
    (bert / MANIFEST).write_text('{"format_version": 1}')
    loaders = {
        "hf": lambda: load(t5),
        "seq2seq": lambda: Seq2Seq(str(t5), "{sentence}", raw_text=True),
        "encoder": lambda: Tagger.from_encoder(str(bert), {}),
        "tagger": lambda: load_system(f"tagger:{bert}"),
        "suggestions": lambda: MaskedModel(str(bert)),
    }
    with pytest.raises(SpanlockError, match="has no tokenizer files"):
        loaders[place]()


def test_a_known_or_trained_model_gets_its_own_prompt_and_says_so(models, tmp_path):
    folder, log = shutil.copytree(models / "seq2seq", tmp_path / "gec-t5_small"), []
    monitor = Monitor(log=log.append)
    load(folder, prompt=None, monitor=monitor)
    (folder / "training.json").write_text('{"prompt": "a {sentence}"}')
    load(folder, prompt=None, monitor=monitor)
    load(folder, monitor=monitor)
    used = [line.partition("Prompt: ")[2] for line in log]
    assert used == ["'gec: {sentence}'", "'a {sentence}'", "'j {sentence}'"]


def test_a_batch_that_does_not_fit_in_memory_is_split(transformers, models, monkeypatch):
    torch, expected = pytest.importorskip("torch"), load(models / "chat").correct(SENTENCES)
    generate, most = transformers.GPT2LMHeadModel.generate, 2

    def limited(model, **inputs):
        if len(inputs["input_ids"]) > most:
            raise torch.OutOfMemoryError
        return generate(model, **inputs)

    monkeypatch.setattr(transformers.GPT2LMHeadModel, "generate", limited)
    assert load(models / "chat").correct(SENTENCES) == expected
    most = 0
    with pytest.raises(PredictionError, match="out of memory"):
        load(models / "chat").correct(SENTENCES)


def test_a_training_batch_in_parts_has_the_loss_of_the_whole(
    transformers, models, tmp_path, monkeypatch
):
    from spanlock.training.runs import Run  # noqa: PLC0415

    torch = pytest.importorskip("torch")
    cases = [
        Case(Pair(f"{text} a", f"{text} b"), (Variant(f"j {text} a", f"j {text} b"),) * count)
        for count, text in enumerate(SENTENCES)
    ]

    def losses(name):
        start = Start(str(models / "seq2seq"), prompt="{sentence}")
        run = Run(tmp_path / name, start, cases, Settings(epochs=2, dropout=False))
        return [term for step in run.steps("cpu") for term in (step.nll, step.kl)]

    whole, forward = losses("whole"), transformers.T5ForConditionalGeneration.forward

    def limited(model, **inputs):
        if len(inputs["input_ids"]) > 5:
            raise torch.OutOfMemoryError
        return forward(model, **inputs)

    monkeypatch.setattr(transformers.T5ForConditionalGeneration, "forward", limited)
    assert losses("parts") == pytest.approx(whole, rel=1e-3)
