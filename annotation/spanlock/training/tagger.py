"""A GECToR-style tagger: any Hugging Face encoder, and a head that gives each word a tag."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import torch
from safetensors.torch import load_model, save_model
from torch import nn
from transformers import AutoConfig, AutoModel

from spanlock.cases import Case
from spanlock.errors import SpanlockError
from spanlock.files.writing import replacing, write_text
from spanlock.systems.hf_loading import load_tokenizer
from spanlock.training.alignment import Subwords, subwords
from spanlock.training.batches import Batch, Group
from spanlock.training.encoding import tagged_group
from spanlock.training.pretrained import loading, longest_input
from spanlock.training.tags import UNKNOWN, tags_for
from spanlock.training.words import Shape, shape

MANIFEST = "tagger.json"
WEIGHTS = "tagger.safetensors"
FORMAT_VERSION = 1
# The new layers start from nothing, so they learn this much faster than the encoder.
HEAD_SPEED = 8


class Tagger(nn.Module):  # type: ignore[misc]
    """Tags stand on each word's first subword, and the sentence's own on its first position.

    `keep_bias` and `passes` are how it decodes unless told otherwise.
    """

    def __init__(
        self,
        encoder: Any,
        tokenizer: Any,
        tags: Sequence[str],
        keep_bias: float = 0.0,
        passes: int = 4,
    ) -> None:
        super().__init__()
        self.encoder, self.tokenizer, self.tags = encoder, tokenizer, tuple(tags)
        self.keep_bias, self.passes = keep_bias, passes
        self.limit = longest_input(encoder.config, tokenizer)
        self._numbers = {tag: number for number, tag in enumerate(tags)}
        # A corpus shows too few of the subwords to improve their embeddings.
        embeddings = encoder.get_input_embeddings().requires_grad_(False)
        self.shapes = nn.Embedding(len(Shape), embeddings.embedding_dim)
        self.head = nn.Linear(2 * encoder.config.hidden_size, len(tags))
        nn.init.zeros_(self.shapes.weight)

    @classmethod
    def from_encoder(cls, name: str, counts: Mapping[str, int]) -> Self:
        """An untrained tagger, which guesses each tag as often as it was counted."""
        with loading(name):
            encoder = AutoModel.from_pretrained(name, dtype=torch.float32, trust_remote_code=False)
            tokenizer = load_tokenizer(name)
        if not subwords(tokenizer, "a").slots[0]:
            raise SpanlockError(f"{name} is not an encoder like BERT or RoBERTa.")
        tagger = cls(encoder, tokenizer, list(counts))
        shares = torch.tensor(list(counts.values())) + 1.0
        nn.init.zeros_(tagger.head.weight)
        tagger.head.bias.data = (shares / shares.sum()).log()
        return tagger

    @classmethod
    def load(cls, folder: Path) -> Self:
        if not (folder / MANIFEST).is_file():
            raise SpanlockError(
                f"{folder} is not a tagger: it has no {MANIFEST}. Make one with `spanlock train`."
            )
        with loading(str(folder)):
            manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
            if manifest["format_version"] > FORMAT_VERSION:
                raise SpanlockError(
                    f"The tagger in {folder} was made by a newer version of Spanlock. Upgrade"
                    " Spanlock to use it."
                )
            config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
            tagger = cls(
                AutoModel.from_config(config, trust_remote_code=False),
                load_tokenizer(str(folder)),
                manifest["tags"],
                float(manifest["keep_bias"]),
                int(manifest["passes"]),
            )
            load_model(tagger, folder / WEIGHTS)
        tagger.eval()
        return tagger

    def save(self, folder: Path) -> None:
        self.encoder.config.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        with replacing(folder / WEIGHTS) as draft:
            save_model(self, str(draft))
        manifest = {
            "format_version": FORMAT_VERSION,
            "keep_bias": self.keep_bias,
            "passes": self.passes,
            "tags": self.tags,
        }
        _write_manifest(folder, manifest)

    def inputs(self, sentence: Subwords) -> dict[str, Sequence[int]]:
        """The subwords; the shape of the word of each; and where the next word starts."""
        shapes, following = [0] * len(sentence.ids), [0] * len(sentence.ids)
        upcoming = len(sentence.ids) - 1
        for word, slot in reversed(list(zip(("", *sentence.words), sentence.slots, strict=False))):
            for at in slot:
                shapes[at], following[at] = shape(word), upcoming
            upcoming = slot[0] if slot else upcoming
        return {"input_ids": sentence.ids, "shapes": shapes, "following": following}

    def encode(self, case: Case) -> Group:
        def numbers(source: Sequence[str], target: Sequence[str]) -> list[int]:
            unknown = self._numbers[UNKNOWN]
            return [self._numbers.get(tag, unknown) for tag in tags_for(source, target)]

        return tagged_group(case, self.tokenizer, numbers, self.inputs)

    def forward(self, batch: Batch) -> torch.Tensor:
        inputs = batch.inputs
        embedded = self.encoder.get_input_embeddings()(inputs["input_ids"])
        states = self.encoder(
            inputs_embeds=embedded + self.shapes(inputs["shapes"]),
            attention_mask=inputs["attention_mask"],
        ).last_hidden_state
        # A missing word shows as much in the word after the gap as in the word before it.
        following = states.gather(1, inputs["following"].unsqueeze(-1).expand_as(states))
        return self.head(torch.cat([states, following], dim=-1))

    def speeds(self) -> Iterator[tuple[nn.Module, float]]:
        """Each part, and by what its learning rate is multiplied."""
        yield from ((self.encoder, 1), (self.shapes, HEAD_SPEED), (self.head, HEAD_SPEED))


def set_keep_bias(folder: Path, keep_bias: float) -> None:
    """Change how a saved tagger decodes. Its weights stay as they are."""
    manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
    _write_manifest(folder, manifest | {"keep_bias": keep_bias})


def _write_manifest(folder: Path, manifest: Mapping[str, object]) -> None:
    write_text(folder / MANIFEST, json.dumps(manifest, indent=1))
