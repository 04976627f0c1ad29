"""Alignment, the tagger and `spanlock train`, on tiny models with random weights."""

# ruff: noqa: E402
import json
import shutil
from dataclasses import replace
from itertools import islice

import pytest
from click.testing import CliRunner

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from safetensors.torch import load_file
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

from spanlock.cases import Case, Pair, Variant
from spanlock.cli.main import main
from spanlock.edits import Edit
from spanlock.errors import SpanlockError
from spanlock.formats.jsonl import write_jsonl
from spanlock.systems.options import TaggerOptions
from spanlock.systems.prompts import SEQ2SEQ
from spanlock.systems.protocol import PredictionError
from spanlock.training import loop
from spanlock.training.batches import by_length
from spanlock.training.calibration import Dial
from spanlock.training.cpr import Sample, collate, cpr_loss, seq2seq_group, tagged_group
from spanlock.training.decoding import Proposal, decode
from spanlock.training.runs import CHECKPOINT, Run
from spanlock.training.seq2seq import Seq2Seq
from spanlock.training.settings import Settings, Start
from spanlock.training.system import TaggerSystem
from spanlock.training.tagger import WEIGHTS, Tagger

pytestmark = pytest.mark.extras

PIECES = "[PAD] [UNK] [CLS] [SEP] I We She like ##s to the old play swim tea basket ##ball golf . ,"
PAIRS = [
    Pair("She like tea .", "She likes tea ."),
    Pair("I like play golf .", "I like to play golf ."),
    Pair("We like the the tea .", "We like the tea ."),
    Pair("We like to swim .", "We like to swim ."),
    Pair("We swim", "We swim , I swim ."),
]
CORPUS = [Case(pair, ()) for pair in PAIRS]
QUICK = Settings(epochs=40, learning_rate=3e-3, dropout=False)


def case_of(source, target, *variants):
    return Case(Pair(source, target), tuple(Variant(*variant) for variant in variants))


RELEASE = [
    case_of(
        "She like old golf .",
        "She likes old golf .",
        ("She like old basketball .", "She likes old basketball ."),
        ("She like golf .", "She likes golf ."),
    ),
    # Labels that disagree leave the model in doubt, where the context could sway it.
    case_of("I like swim .", "I like to swim .", ("We like swim .", "We like to swim .")),
    case_of("We like swim .", "We like swim .", ("We like swim , I .", "We like swim , I .")),
]


@pytest.fixture(scope="module", autouse=True)
def _one_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="module")
def tokenizer():
    pieces = {piece: number for number, piece in enumerate(PIECES.split())}
    core = Tokenizer(models.WordPiece(pieces, unk_token="[UNK]"))
    core.pre_tokenizer, core.decoder = pre_tokenizers.BertPreTokenizer(), decoders.WordPiece()
    core.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    names = {f"{name}_token": f"[{name.upper()}]" for name in ("pad", "unk", "cls", "sep")}
    return transformers.PreTrainedTokenizerFast(tokenizer_object=core, **names)


@pytest.fixture(scope="module")
def save(tokenizer, tmp_path_factory):
    def saved(kind, config):
        folder = tmp_path_factory.mktemp("model")
        torch.manual_seed(0)
        kind.from_config(config).save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return str(folder)

    return saved


def encoder_config(kind):
    return transformers.AutoConfig.for_model(
        kind,
        vocab_size=20,
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=20,
        pad_token_id=0,
    )


@pytest.fixture(scope="module")
def encoder(save):
    return save(transformers.AutoModel, encoder_config("bert"))


@pytest.fixture(scope="module")
def t5(save):
    sizes = {"d_model": 32, "d_kv": 8, "d_ff": 32, "num_layers": 1, "num_heads": 2}
    config = transformers.T5Config(vocab_size=20, eos_token_id=3, decoder_start_token_id=0, **sizes)
    return save(transformers.AutoModelForSeq2SeqLM, config)


def train(folder, model, cases, settings):
    return list(Run(folder, Start(str(model)), cases, settings).steps("cpu"))


@pytest.fixture(scope="module")
def tagger(encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tagger")
    halfway = [Pair("We swim ,", "We swim , I swim ."), Pair("We swim , I", "We swim , I swim .")]
    train(folder, encoder, CORPUS + [Case(pair, ()) for pair in halfway], replace(QUICK, epochs=80))
    return folder


def spanlock(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def same_tags(source, target):
    return [0] * (len(source) + 1)


@pytest.mark.parametrize(
    ("variant", "links"),
    [
        ("I like basketball .", [(0, 0), (1, 1), (2, 2), (4, 5)]),
        ("I like old tea .", [(0, 0), (1, 1), (2, 2), (3, 4), (4, 5)]),
        ("like tea .", [(0, 0), (2, 1), (3, 2), (4, 3)]),
        ("I like tea . basketball", [(0, 0), (1, 1), (2, 2), (3, 3), (4, 4)]),
    ],
)
def test_a_tagger_is_linked_at_the_source_words_left_alone(tokenizer, variant, links):
    case = case_of("I like tea .", "I like tea .", (variant, variant))
    assert tagged_group(case, tokenizer, same_tags)[1].links == links


def test_a_stored_perturbation_says_which_of_two_equal_words_went(tokenizer):
    case = case_of("old old tea", "", ("old tea", "", (Edit(0, 1, ""),)))
    assert tagged_group(case, tokenizer, same_tags)[1].links == [(0, 0), (2, 1), (3, 2)]


def test_a_word_whose_tag_rightly_changes_is_not_linked(tagger):
    case = case_of("I old like play", "I old like to play", ("I old play", "I old to play"))
    assert Tagger.load(tagger).encode(case)[1].links == [(0, 0), (1, 1), (4, 3)]


def test_a_seq2seq_model_is_linked_at_every_target_subword_left_alone(tokenizer):
    original, replaced, shortened = seq2seq_group(RELEASE[0], tokenizer, "We {sentence}")
    assert tokenizer.decode(original.inputs["input_ids"]).startswith("[CLS] We She like old")
    start = [(0, 0), (1, 1), (2, 2), (3, 3)]  # [CLS] She like ##s
    assert list(replaced.links) == [*start, (4, 4), (6, 7), (7, 8)]
    assert list(shortened.links) == [*start, (5, 4), (6, 5), (7, 6)]


def test_a_word_that_is_cut_otherwise_at_the_start_is_not_linked():
    pieces = {piece: number for number, piece in enumerate(["a", "b", "Ġ", "Ġb"])}
    core = Tokenizer(models.BPE(pieces, [("Ġ", "b")]))
    core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    bytewise = transformers.PreTrainedTokenizerFast(tokenizer_object=core)
    # a Ġb Ġ a, and b Ġ a
    group = seq2seq_group(case_of("a", "a b a", ("a", "b a")), bytewise)
    assert list(group[1].links) == [(2, 1), (3, 2)]


def test_batches_hold_every_group_once_within_the_budget():
    groups = [[Sample({"input_ids": [1] * (n % 9 + 1)}, ())] * (n % 3 + 1) for n in range(60)]
    batches = by_length(groups, 40, "seed")
    assert sorted(id(group) for batch in batches for group in batch) == sorted(map(id, groups))
    assert max(collate(batch, 0).inputs["input_ids"].numel() for batch in batches) <= 40


def test_padding_does_not_change_a_taggers_output(tagger):
    model = Tagger.load(tagger)
    short, long = model.encode(CORPUS[4]), model.encode(CORPUS[2])
    alone = model(collate([short], 0))[0]
    assert torch.allclose(model(collate([short, long], 0))[0, : len(alone)], alone, atol=1e-4)


@pytest.mark.parametrize("kind", ["bert", "roberta", "distilbert", "electra"])
def test_a_tagger_on_any_encoder_learns_to_correct(kind, save, tmp_path):
    corrected = [Case(Pair(pair.target, pair.target), ()) for pair in PAIRS[:2]]
    encoder = save(transformers.AutoModel, encoder_config(kind))
    steps = train(tmp_path, encoder, CORPUS[:4] + corrected, QUICK)
    assert steps[-1].nll < steps[0].nll / 4
    sources, targets = [p.source for p in PAIRS[:2]], [p.target for p in PAIRS[:2]]
    assert TaggerSystem(tmp_path, TaggerOptions()).correct(sources) == targets


def test_several_missing_words_take_several_passes(tagger):
    assert (
        TaggerSystem(tagger, TaggerOptions()).correct(["We swim"])[0].startswith("We swim , I swim")
    )


def test_a_high_keep_bias_stops_every_correction(tagger):
    sources = [pair.source for pair in PAIRS]
    assert TaggerSystem(tagger, TaggerOptions(keep_bias=50)).correct(sources) == sources


def test_decoding_stops_before_it_undoes_its_own_change():
    def flip(sentences):
        tag = {"a": "REPLACE_b", "b": "REPLACE_a"}
        return [[Proposal("KEEP", 0), Proposal(tag[word], 1)] for (word,) in sentences]

    assert decode([("a",)], flip, keep_bias=0, passes=4) == [("b",)]


def test_a_sentence_longer_than_the_encoder_is_corrected_to_its_end(tagger):
    (corrected,) = TaggerSystem(tagger, TaggerOptions()).correct([" ".join(["She like tea ."] * 8)])
    assert corrected.split()[-4:-1] == ["She", "likes", "tea"]


def test_odd_text_comes_through_a_tagger_unharmed(tagger):
    odd = ["", "[SEP] \u200b 🙂 <b>", "," * 100]
    assert TaggerSystem(tagger, TaggerOptions(keep_bias=50)).correct(odd) == odd


@pytest.mark.parametrize("kind", ["tagger", "t5"])
def test_cpr_lowers_the_loss_and_draws_the_distributions_together(kind, request, tmp_path):
    start = request.getfixturevalue(kind)

    def measured(folder):
        if kind == "tagger":
            model = Tagger.load(folder)
        else:
            model = Seq2Seq(str(folder), SEQ2SEQ, raw_text=True).eval()
        batch = collate(list(map(model.encode, RELEASE)), 0)
        return cpr_loss(model(batch), batch.labels, batch.links)

    train(tmp_path / "plain", start, RELEASE, replace(QUICK, kl_weight=0))
    train(tmp_path / "cpr", start, RELEASE, replace(QUICK, kl_weight=10))
    before, plain, cpr = map(measured, [start, tmp_path / "plain", tmp_path / "cpr"])
    assert cpr.nll < before.nll
    assert cpr.kl < before.kl / 2
    assert cpr.kl < plain.kl / 2


def test_a_resumed_run_ends_with_the_weights_of_an_unbroken_one(encoder, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    settings = Settings(epochs=3, learning_rate=1e-2, batch_tokens=16, seed=7)
    whole = train(tmp_path / "whole", encoder, CORPUS, settings)
    steps = Run(tmp_path / "broken", Start(encoder), CORPUS, settings).steps("cpu")
    assert len(list(islice(steps, 4))) == 4
    with pytest.raises(SpanlockError, match="Another run"):
        train(tmp_path / "broken", encoder, CORPUS, settings)
    steps.close()
    with pytest.raises(SpanlockError, match="differs in: seed"):
        train(tmp_path / "broken", encoder, CORPUS, replace(settings, seed=8))

    assert train(tmp_path / "broken", encoder, CORPUS, settings) == whole[4:]
    assert train(tmp_path / "other", encoder, CORPUS, replace(settings, seed=8)) != whole
    first, second = (load_file(tmp_path / name / WEIGHTS) for name in ("whole", "broken"))
    assert all(torch.equal(first[name], second[name]) for name in first)
    assert not (tmp_path / "broken" / CHECKPOINT).exists()


def test_a_diverging_run_stops_and_may_be_tried_again(encoder, tmp_path):
    with pytest.raises(SpanlockError, match="Lower the learning rate"):
        train(tmp_path, encoder, CORPUS, replace(QUICK, learning_rate=1e30))
    assert train(tmp_path, encoder, CORPUS, replace(QUICK, epochs=1))


@pytest.fixture
def release(tmp_path):
    cases = [
        replace(case, id=str(number), split="test" if number == 2 else "train")
        for number, case in enumerate(RELEASE)
    ]
    path = tmp_path / "release.jsonl"
    path.write_bytes(b"".join(write_jsonl(cases)))
    return path


def test_the_command_trains_from_m2_and_parallel_text_for_predict(encoder, release, tmp_path):
    m2, sources, targets, out = (tmp_path / name for name in ("a.m2", "src", "tgt", "out"))
    m2.write_text("S She like old golf .\nA 1 2|||R:VERB:SVA|||likes|||REQUIRED|||-NONE-|||0\n")
    sources.write_text("We like swim .\n" + "tea " * 30 + "\n")
    targets.write_text("We like to swim .\n" + "tea " * 30 + "\n")
    command = ["train", m2, "--parallel", sources, targets, "--model", encoder, "-o", out]
    command += ["--epochs", 40, "--learning-rate", 3e-3]
    result = spanlock(*command)
    assert result.stdout == f"tagger:{out}\n"
    assert "Step 40 of 40" in result.stderr
    assert "Left out 1 cases that are too long" in result.stderr
    predict = ["predict", release, "--system", f"tagger:{out}"]
    assert spanlock(*predict).stdout.startswith("She likes old golf .\n")

    assert "already finished" in spanlock(*command, "--keep-bias", 50).stderr
    assert spanlock(*predict).stdout.startswith("She like old golf .\n")
    overridden = spanlock(*predict, "--keep-bias", 0, "--device", "cpu")
    assert overridden.stdout.startswith("She likes old golf .\n")


def test_dev_chooses_and_saves_the_bias_and_leaves_the_weights_as_they_were(encoder, tmp_path):
    data = tmp_path / "pairs.jsonl"
    data.write_text(
        "".join(json.dumps({"source": p.source, "target": p.target}) + "\n" for p in PAIRS)
    )
    command = ["train", data, "--model", encoder, "--epochs", 12, "--learning-rate", 3e-3, "-o"]
    spanlock(*command, tmp_path / "plain")
    result = spanlock(*command, tmp_path / "dev", "--dev", data)
    assert result.stderr.count("Dev at step") == 3
    assert "5 of the 5 dev sentences are also in the training data" in result.stderr
    plain, watched = (load_file(tmp_path / name / WEIGHTS) for name in ("plain", "dev"))
    assert all(torch.equal(plain[name], watched[name]) for name in plain)

    tagger = Tagger.load(tmp_path / "dev")
    f = {
        bias: Dial(tagger).score(CORPUS, bias).overall.scores.figures()["f"]
        for bias in (tagger.keep_bias, -1, 0, 1)
    }
    assert f[tagger.keep_bias] == max(f.values()) > f[0]
    assert f"Dev at the end: F0.5 {max(f.values()):.2f}" in result.stderr


def test_dev_reports_on_a_seq2seq_model_too(t5, release, tmp_path):
    (tmp_path / "dev.csv").write_text("source,target\nShe like tea .,She likes tea .\n")
    options = ["--model", t5, "-o", tmp_path / "out", "--epochs", 2, "--dev", tmp_path / "dev.csv"]
    said = spanlock("train", release, *options).stderr
    assert ("Dev at step 1: F0.5" in said, "Dev at the end" in said, "bias" in said) == (
        True,
        True,
        False,
    )


def test_the_command_fine_tunes_a_seq2seq_model_on_the_train_split_alone(t5, release, tmp_path):
    out = tmp_path / "out"
    result = spanlock("train", release, "--model", t5, "-o", out, "--epochs", 2)
    assert "Left out 1 cases of other splits: test" in result.stderr
    assert "2 originals and 3 variants" in result.stderr
    assert ", KL " in result.stderr
    assert (out / "model.safetensors").is_file()
    predicted = spanlock(
        "predict", release, "--system", result.stdout.strip(), "--allow-unanswered"
    )
    assert predicted.stdout.count("\n") == 7


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--split", "dev"], "The data has: test, train"),
        (["--device", "abacus"], "The device abacus cannot be used"),
        (["--prompt", "Fix: {sentence}"], "Only a seq2seq model takes a prompt"),
        (["--epochs", "nan"], "finite"),
        (["--model", "."], "could not be loaded"),
        (["-o", "."], "contains other files"),
    ],
)
def test_a_wrong_option_is_named(encoder, release, monkeypatch, options, message):
    monkeypatch.chdir(release.parent)
    result = spanlock("train", release, "--model", encoder, "-o", "out", *options)
    assert result.exit_code != 0
    assert message in result.stderr
    assert list(release.parent.iterdir()) == [release]


def test_a_folder_without_a_sound_tagger_is_refused(tagger, tmp_path):
    with pytest.raises(PredictionError, match=r"has no tagger\.json"):
        TaggerSystem(tmp_path, TaggerOptions())
    shutil.copytree(tagger, tmp_path, dirs_exist_ok=True)
    (tmp_path / WEIGHTS).write_bytes(b"cut short")
    with pytest.raises(PredictionError, match="could not be loaded"):
        TaggerSystem(tmp_path, TaggerOptions())
    (tmp_path / "tagger.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(PredictionError, match="a newer version of Spanlock"):
        TaggerSystem(tmp_path, TaggerOptions())
