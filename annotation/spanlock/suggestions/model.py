"""A masked language model from the Hugging Face Hub or a folder, which runs no code of its own."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from threading import Lock
from typing import NamedTuple

import torch
import transformers

from spanlock.edits import Edit, Span, Tokens
from spanlock.errors import SpanlockError
from spanlock.languages import Language
from spanlock.suggestions.guesses import Guess
from spanlock.systems.hf_loading import load_tokenizer

GUESSES = 60
# Word pieces read on each side of a word: to guess it, to guess its like, and to compare two.
CONTEXT, HINT_CONTEXT, NEIGHBOURS = 16, 5, 8
LONGEST_WORD = 16
# A guess that was made to fit an ending is wrong more often than its probability says.
ENDING_PENALTY = 3.5

Pieces = tuple[int, ...]

_loading = Lock()


class Place(NamedTuple):
    """A word and the text around it, as the model's word pieces."""

    left: Pieces
    word: Pieces
    right: Pieces

    def holding(self, word: Pieces, context: int) -> Pieces:
        return (*self.left[-context:], *word, *self.right[:context])


class Hole(NamedTuple):
    """A place whose word is hidden, but for its `ending`."""

    place: Place
    ending: Pieces


class MaskedModel:
    def __init__(self, name: str) -> None:
        # Its bars and its report on unused weights would fill a terminal or a log.
        transformers.logging.disable_progress_bar()
        verbosity = transformers.logging.get_verbosity()
        transformers.logging.set_verbosity_error()
        try:
            self._tokenizer = load_tokenizer(name)
            self._model, report = transformers.AutoModelForMaskedLM.from_pretrained(
                name, trust_remote_code=False, output_loading_info=True
            )
        except Exception as error:
            # The hub, the tokenizers and each format of weights fail with exceptions of their own.
            raise SpanlockError(f"Cannot load the suggestion model {name}: {error}") from error
        finally:
            transformers.logging.set_verbosity(verbosity)
        if report["missing_keys"] or self._tokenizer.mask_token_id is None:
            raise SpanlockError(
                f"{name} is not a masked language model, so it cannot suggest words."
            )
        self._mutex = Lock()  # A fast tokenizer cannot be shared between threads.

    def guess(
        self, sentence: Tokens, spans: Sequence[Span], language: Language
    ) -> list[list[Guess]]:
        """For each of `spans` of a `sentence` in `language`, words to stand there, best first.

        The model is asked twice. After the passage with the old word, it guesses words like that
        one, whether or not they fit. Without it, it guesses what fits. A good word does both.
        Few inflected words are one piece, so it also guesses stems for the old word's last piece.
        """
        with self._mutex, torch.inference_mode():
            places = [self._place(sentence, span, language) for span in spans]
            holes = [Hole(place, ()) for place in places]
            if not (language.is_english or language.by_character):
                holes += [Hole(place, place.word[-1:]) for place in places if len(place.word) > 1]
            found: dict[Place, list[Guess]] = {place: [] for place in places}
            for hole, scores in zip(holes, self._scores(holes), strict=True):
                found[hole.place] += self._words(hole, scores, language)
            return [sorted(found[place], key=lambda guess: -guess.score) for place in places]

    def shifts(self, sentence: Tokens, edits: Sequence[Edit], language: Language) -> list[float]:
        """For each of `edits` of a `sentence`, how much it changes the reading of its neighbours.

        That is the sum of their cosine distances, before and after, two thirds of the way through
        the model. A word that breaks an agreement, or takes another role, moves its neighbours.
        """
        with self._mutex, torch.inference_mode():
            places = [self._place(sentence, edit, language) for edit in edits]
            changed = [
                place._replace(word=self._pieces(edit.tokens, language, follows=bool(place.left)))
                for place, edit in zip(places, edits, strict=True)
            ]
            states = self._states([*places, *changed])
            return [_shift(old, new, states) for old, new in zip(places, changed, strict=True)]

    def _states(self, places: Sequence[Place]) -> dict[Place, torch.Tensor]:
        """The model's state at each piece of each place's word and neighbours."""
        rows = {place: place.holding(place.word, NEIGHBOURS) for place in places}
        batch = self._batch(list(rows.values()))
        layers = self._model.base_model(**batch, output_hidden_states=True).hidden_states
        layer = layers[(len(layers) - 1) * 2 // 3]
        return {place: layer[at, 1 : 1 + len(rows[place])] for at, place in enumerate(rows)}

    def _scores(self, holes: Sequence[Hole]) -> Iterator[torch.Tensor]:
        """For each hole, the score of every piece."""
        plain, hinted = [], []
        for place, ending in holes:
            hidden = (self._tokenizer.mask_token_id, *ending)
            plain.append(place.holding(hidden, CONTEXT))
            if place.word:
                hint = (*place.holding(place.word, HINT_CONTEXT), self._tokenizer.sep_token_id)
                hinted.append((*hint, *place.holding(hidden, HINT_CONTEXT)))
        with_hints = iter(self._logits(hinted) if hinted else ())
        for (place, _), fitting in zip(holes, self._logits(plain), strict=True):
            alike = fitting  # A gap has no old word.
            if place.word:
                alike = next(with_hints)
                alike[place.word[0]] = -torch.inf
            yield fitting.log_softmax(0) + alike.log_softmax(0)

    def _logits(self, rows: Sequence[Pieces]) -> torch.Tensor:
        """The scores of all pieces at each row's mask."""
        batch = self._batch(rows)
        is_mask = batch["input_ids"] == self._tokenizer.mask_token_id
        # A multilingual vocabulary costs more than all the layers, so it gets only the masks.
        with self._model.get_output_embeddings().register_forward_pre_hook(
            lambda _, inputs: inputs[0][is_mask]
        ):
            logits: torch.Tensor = self._model(**batch).logits
        # Some architectures use that layer's weights without calling it.
        return logits[is_mask] if logits.shape[:-1] == is_mask.shape else logits

    def _batch(self, rows: Sequence[Pieces]) -> dict[str, torch.Tensor]:
        tokenizer, longest = self._tokenizer, max(map(len, rows))
        pieces, attention = [], []
        for row in rows:
            padding = [tokenizer.pad_token_id] * (longest - len(row))
            pieces.append([tokenizer.cls_token_id, *row, tokenizer.sep_token_id, *padding])
            attention.append([1] * (len(row) + 2) + [0] * len(padding))
        return {"input_ids": torch.tensor(pieces), "attention_mask": torch.tensor(attention)}

    def _words(self, hole: Hole, scores: torch.Tensor, language: Language) -> Iterator[Guess]:
        """The best pieces that begin a word, each with the hole's ending."""
        best = scores.topk(min(GUESSES, len(scores)))
        for score, piece in zip(best.values.tolist(), best.indices.tolist(), strict=True):
            pieces = (piece, *hole.ending)
            word = self._tokenizer.decode(list(pieces)).strip()
            if self._pieces([word], language, follows=bool(hole.place.left)) == pieces:
                yield Guess(word, score - ENDING_PENALTY * len(hole.ending))

    def _place(self, sentence: Tokens, span: Span, language: Language) -> Place:
        left = self._pieces(sentence[: span.start], language, follows=False)
        word = self._pieces(sentence[span.start : span.end], language, follows=bool(left))
        right = self._pieces(sentence[span.end :], language, follows=True)
        return Place(left, word[:LONGEST_WORD], right)

    def _pieces(self, tokens: Sequence[str], language: Language, *, follows: bool) -> Pieces:
        """The pieces of the tokens as ordinary text, in which `<mask>` is text too."""
        if not (follows or language.by_character):
            return self._encode(language.detokenize(" ".join(tokens)))
        # A stand-in for the word before decides whether the text opens with a space.
        text = language.detokenize(" ".join(["x", *tokens]))
        if language.by_character:
            # The tokenizer would put a space before the text, so it reads the stand-in too.
            return self._encode(text)[len(self._encode("x")) :]
        return self._encode(text[1:])

    def _encode(self, text: str) -> Pieces:
        encoding = self._tokenizer(
            text, add_special_tokens=False, split_special_tokens=True, verbose=False
        )
        return tuple(encoding["input_ids"])


def _shift(old: Place, new: Place, states: dict[Place, torch.Tensor]) -> float:
    start = len(old.left[-NEIGHBOURS:])
    # What all states have in common would hide their differences.
    centre = states[old].mean(0)
    before, after = (
        torch.cat([states[place][:start], states[place][start + len(place.word) :]]) - centre
        for place in (old, new)
    )
    return float((1 - torch.cosine_similarity(before, after)).sum())


def load(name: str) -> MaskedModel:
    """The model with this `name` or in this folder, loaded once for all threads."""
    with _loading:
        return _loaded(name)


@lru_cache(maxsize=2)  # The English model and the multilingual one.
def _loaded(name: str) -> MaskedModel:
    return MaskedModel(name)
