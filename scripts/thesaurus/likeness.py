"""Two models' opinions on whether one word can stand for another."""

from collections.abc import Sequence

import numpy as np
import torch
import transformers
from spacy.tokens import Token

from spanlock.checks import lexicon

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MASKED_MODEL = "FacebookAI/roberta-base"


def vectors(words: Sequence[str]) -> dict[str, np.ndarray]:
    """A vector of length 1 for each word. Words of like meaning have a large product."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(ENCODER)
    model = transformers.AutoModel.from_pretrained(ENCODER)
    found = {}
    with torch.inference_mode():
        for start in range(0, len(words), 256):
            batch = list(words[start : start + 256])
            pieces = tokenizer(batch, return_tensors="pt", padding=True)
            states = model(**pieces).last_hidden_state * pieces["attention_mask"][..., None]
            units = torch.nn.functional.normalize(states.sum(1), dim=1)
            found.update(zip(batch, units.numpy(), strict=True))
    return found


class Fit:
    """Asks a masked language model how well other words fit where a word is really used."""

    def __init__(self) -> None:
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(MASKED_MODEL)
        self._pieces = self._tokenizer.get_vocab()
        model = transformers.AutoModelForMaskedLM.from_pretrained(MASKED_MODEL)
        self._model = torch.ao.quantization.quantize_dynamic(model, {torch.nn.Linear})

    def __call__(self, uses: Sequence[Token], others: Sequence[str]) -> dict[str, list[float]]:
        """For each of `others` that the model knows, its lead over the word in each of its `uses`.

        A lead is a natural logarithm of odds, less what mere frequency explains. So 0 means that
        the other word suits the place as well as the real one does.
        """
        if not uses:
            return {}
        texts = [
            " ".join(self._tokenizer.mask_token if it == use else it.text for it in use.doc) + "."
            for use in uses
        ]
        leads: dict[str, list[float]] = {}
        for use, row in zip(uses, self._scores(texts), strict=True):
            if (own := self._odds(use.text, row)) is not None:
                for other in others:
                    form = lexicon.inflect(other, use.pos_, use.tag_)
                    odds = self._odds(form or other, row)
                    if odds is not None and (form or use.tag_ in ("JJ", "RB", "NN")):
                        leads.setdefault(other, []).append(odds - own)
        return leads

    def before(self, noun: str) -> list[str]:
        """The words that are likeliest between "the" or "a" and the `noun`, likeliest first."""
        mask = self._tokenizer.mask_token
        rows = self._scores([f"They talked about the {mask} {noun}.", f"It is a {mask} {noun}."])
        likeliest = np.argsort(-rows.sum(0))[:40].tolist()
        return [it.removeprefix("Ġ") for it in self._tokenizer.convert_ids_to_tokens(likeliest)]

    def _scores(self, texts: Sequence[str]) -> np.ndarray:
        """For each text, a score for every word piece in the place of its mask."""
        pieces = self._tokenizer([" " + it for it in texts], return_tensors="pt", padding=True)
        with torch.inference_mode():
            states = self._model.roberta(**pieces).last_hidden_state
            masks = states[pieces["input_ids"] == self._tokenizer.mask_token_id]
            return self._model.lm_head(masks).numpy()

    def _odds(self, word: str, row: np.ndarray) -> float | None:
        piece = self._pieces.get(f"Ġ{word}")
        return None if piece is None else float(row[piece]) - lexicon.frequency(word) * np.log(10)
