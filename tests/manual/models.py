"""Tiny models under the names that the manual uses, in a Hugging Face cache of their own."""

import shutil

import torch
import transformers
from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors

from spanlock import load, perturb
from spanlock.training.runs import Run
from spanlock.training.settings import Settings, Start
from tests.manual.stand_ins import ENCODERS, SEQ2SEQ, TAGGERS

SPECIAL = {"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>", "bos_token": "<s>"}
WIDTH, LONGEST = 32, 200


def tokenizer(sentences, template):
    """It knows the words of the sentences, spells out any other, and drops a prompt."""
    words = sorted({f"▁{word}" for sentence in sentences for word in sentence.split()})
    pieces = [*SPECIAL.values(), "▁", *map(chr, range(33, 127)), *words]
    core = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=2))
    core.normalizer = normalizers.Replace(Regex("^[^:]*: "), "")
    core.pre_tokenizer, core.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    ends = [("</s>", 1), ("<s>", 3)]
    core.post_processor = processors.TemplateProcessing(template, special_tokens=ends)
    return transformers.PreTrainedTokenizerFast(tokenizer_object=core, **SPECIAL)


def codes(count):
    """Vectors that are far from each other, and that layer normalisation leaves as they are."""
    return torch.nn.functional.layer_norm(torch.randn(count, WIDTH), [WIDTH])


@torch.no_grad()
def copier(size):
    """A BART that repeats its input. Random weights would give answers that Spanlock refuses.

    Half of each vector names a token, and half a position. The decoder looks at the input's token
    in its own position, and nothing else has any weight.
    """
    sides = {"layers": 1, "attention_heads": 1, "ffn_dim": 4}
    config = transformers.BartConfig(
        vocab_size=size,
        d_model=2 * WIDTH,
        max_position_embeddings=LONGEST,
        dropout=0.0,
        **{f"{side}_{name}": n for side in ("encoder", "decoder") for name, n in sides.items()},
        pad_token_id=0,
        eos_token_id=1,
        forced_eos_token_id=None,
        decoder_start_token_id=3,
    )
    model = transformers.BartForConditionalGeneration(config)
    for name, weights in model.named_parameters():
        weights.fill_("norm.weight" in name or "layernorm_embedding.weight" in name)
    bart, positions = model.model, codes(LONGEST + 2)
    bart.shared.weight[:, :WIDTH] = codes(size)
    for side in (bart.encoder, bart.decoder):
        side.embed_positions.weight[:, WIDTH:] = positions
    attention = bart.decoder.layers[0].encoder_attn
    for projection in (attention.q_proj, attention.k_proj):
        projection.weight[WIDTH:, WIDTH:] = 4 * torch.eye(WIDTH)
    for projection in (attention.v_proj, attention.out_proj):
        projection.weight[:WIDTH, :WIDTH] = 4 * torch.eye(WIDTH)
    return model


@torch.no_grad()
def encoder(size):
    """It has no attention and hardly sees positions, so a tagger on it is stable."""
    config = transformers.BertConfig(
        vocab_size=size,
        hidden_size=WIDTH,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=WIDTH,
        max_position_embeddings=LONGEST,
    )
    model = transformers.BertModel(config)
    model.embeddings.word_embeddings.weight[:] = 10 * codes(size)
    attention = model.encoder.layer[0].attention
    attention.self.value.weight.zero_()
    attention.output.dense.weight.zero_()
    return model


def publish(hub, name, *parts):
    home, revision = hub / f"models--{name.replace('/', '--')}", "0" * 40
    for part in parts:
        part.save_pretrained(home / "snapshots" / revision)
    (home / "refs").mkdir()
    (home / "refs" / "main").write_text(revision)


def write_models(hub, files):
    transformers.set_seed(0)
    cases = load(files / "corpus.m2").cases
    sentences = [text for case in cases for text in (case.original.source, case.original.target)]
    for name in SEQ2SEQ:
        pieces = tokenizer(sentences, "$A </s>")
        publish(hub, name, pieces, copier(len(pieces)))
    for name in ENCODERS:
        pieces = tokenizer(sentences, "<s> $A </s>")
        publish(hub, name, pieces, encoder(len(pieces)))
    # Only errors that one word gives away, so that it passes the gate in an example of `probe`.
    cases = [case for case in cases if not {"an", "at", "has"} & {*case.original.target.split()}]
    cases = perturb(cases, variants=4, method=["rules", "surround"]).cases
    settings = Settings(epochs=12, learning_rate=5e-3, batch_tokens=512, dropout=False)
    first, *others = (files / name for name in TAGGERS)
    list(Run(first, Start(ENCODERS[0]), cases, settings).steps("cpu"))
    for other in others:
        shutil.copytree(first, other)
