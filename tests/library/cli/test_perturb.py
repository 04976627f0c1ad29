"""`spanlock perturb`, on model-written sentences."""

import json

import pytest
from click.testing import CliRunner

from spanlock.cases import Approval, Origin
from spanlock.cli.main import main
from spanlock.edits import Action, Edit
from spanlock.formats.benchmarks import read_benchmark_path
from spanlock.formats.corpus.sentences import Sentence
from spanlock.synthetic.recipes import Recipe
from spanlock.synthetic.rules import by_rules

M2 = """\
S My friend often buy a cheap book in the city .
A 3 4|||R:VERB:SVA|||buys|||REQUIRED|||-NONE-|||0

S The students visited big museum on Monday .
A 3 3|||M:DET|||a|||REQUIRED|||-NONE-|||0

S The teacher was happy with the good result .
A 6 8|||UNK|||good result|||REQUIRED|||-NONE-|||0

S Oh
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0
"""


def spanlock(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "corpus.m2").write_text(M2)
    return tmp_path / "corpus.m2"


def test_variants_keep_the_errors_and_pass_the_audit(corpus, tmp_path):
    result = spanlock("perturb", corpus, "-o", tmp_path / "para.txt")
    assert "Left out 1 of 4 sentences" in result.stderr
    assert "line 10" in result.stderr
    assert "cannot mark variants as synthetic" in result.stderr
    audit = json.loads(spanlock("audit", tmp_path / "para.txt", "--json").stdout)
    assert (audit["variants"], audit["clean"], audit["findings"]) == (15, 15, [])
    agreement, _, marked = read_benchmark_path(tmp_path / "para.txt")
    assert all(v.source.replace(" buy ", " buys ") == v.target for v in agreement.variants)
    assert all("good result" in variant.source for variant in marked.variants)


@pytest.mark.parametrize("name", ["cases.jsonl", "release.zip"])
def test_every_variant_says_that_it_is_synthetic_and_unreviewed(corpus, tmp_path, name):
    spanlock("perturb", corpus, "-o", tmp_path / name, "--variants", 2)
    variants = [v for case in read_benchmark_path(tmp_path / name) for v in case.variants]
    marks = [(v.provenance.origin, v.provenance.approval) for v in variants]
    assert marks == [(Origin.SYNTHETIC, Approval.UNREVIEWED)] * 6


def test_a_table_marks_the_variants_too(corpus, tmp_path):
    spanlock("perturb", corpus, "-o", tmp_path / "cases.csv")
    assert (tmp_path / "cases.csv").read_text("utf-8").count('"synthetic","unreviewed"') == 15


def test_the_seed_decides_the_variants(corpus):
    first, again, other = (spanlock("perturb", corpus, "-o", "-", "--seed", n) for n in (1, 1, 2))
    assert first.stdout == again.stdout != other.stdout


def test_the_rules_replace_insert_and_delete():
    sentence = Sentence(*["The old doctor often reads a long story ."] * 2)
    (made,) = Recipe(by_rules, count=20).make([sentence])
    assert {edit.action for v in made.variants for edit in v.perturbation} == set(Action)


def test_proposals_that_a_check_objects_to_are_dropped():
    def propose(original, rng):
        yield (Edit(1, 2, "eats"),)  # The lock.
        yield (Edit(3, 4, "apple"),)  # a apple
        yield (Edit(3, 4, "pear"),)  # Unchanged.
        yield (Edit(3, 4, "plum"),)
        yield (Edit(3, 4, "plum"),)

    (made,) = Recipe(propose).make([Sentence("He eat a pear .", "He eats a pear .")])
    assert [(v.source, v.target) for v in made.variants] == [
        ("He eat a plum .", "He eats a plum .")
    ]


def test_without_a_complete_case_nothing_is_written(corpus, tmp_path):
    result = spanlock("perturb", corpus, "-o", tmp_path / "para.txt", "--variants", 500)
    assert result.exit_code == 1
    assert "Lower the number of variants" in result.stderr
    assert not (tmp_path / "para.txt").exists()


def test_the_corpus_is_not_overwritten(corpus):
    assert "would overwrite" in spanlock("perturb", corpus, "-o", corpus).stderr
    assert corpus.read_text() == M2


@pytest.mark.extras
def test_a_masked_language_model_supplies_the_words(corpus, tmp_path, monkeypatch):
    transformers = pytest.importorskip("transformers")
    pytest.importorskip("torch")
    nouns = ["sailor", "painter", "baker", "pilot"]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *nouns]
    pieces += [str(number) for number in range(100)]
    tokenizer = transformers.BertTokenizer(vocab={piece: n for n, piece in enumerate(pieces)})
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    transformers.set_seed(0)
    model = transformers.BertForMaskedLM(transformers.BertConfig(vocab_size=len(pieces), **sizes))
    for part in (tokenizer, model):
        part.save_pretrained(tmp_path / "model")
    monkeypatch.setenv("SPANLOCK_SUGGEST_MODEL", str(tmp_path / "model"))

    spanlock("perturb", corpus, "-o", tmp_path / "out.jsonl", "--method", "mlm", "--variants", 2)
    variants = [v for case in read_benchmark_path(tmp_path / "out.jsonl") for v in case.variants]
    assert len(variants) == 6
    assert all(any(noun in variant.source for noun in nouns) for variant in variants)
