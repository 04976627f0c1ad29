"""A Hugging Face seq2seq or chat model, run in this process. Needs the `hf` extra."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from spanlock.languages import ENGLISH, Language
from spanlock.reasoning import CLOSING, without_reasoning
from spanlock.systems import prompts
from spanlock.systems.devices import Fitting
from spanlock.systems.events import UNMONITORED, Monitor, Note
from spanlock.systems.hf_loading import load, position_limit
from spanlock.systems.options import HuggingFaceOptions
from spanlock.systems.protocol import Answer, Flaw

BATCH_SIZE = 16
GPU_BATCH_SIZE = 64
# Sentences are sorted by length this many batches at a time, so that little of a batch is padding.
BATCHES_SORTED = 4


@dataclass(frozen=True, slots=True)
class _Request:
    """A prompt's tokens, and how many more its answer may take."""

    index: int
    tokens: list[int]
    budget: int


class HuggingFaceSystem:
    """A model from the Hub or a folder. `monitor` hears what was loaded."""

    raw_text = True

    def __init__(
        self,
        name: str,
        options: HuggingFaceOptions,
        language: Language = ENGLISH,
        monitor: Monitor = UNMONITORED,
    ) -> None:
        prompt = prompts.of_model(name) if options.prompt is None else options.prompt
        chosen = None if prompt is None else prompts.Prompt(prompt)
        self._tokenizer, self._model = load(name, options.device)
        self._is_seq2seq = self._model.config.is_encoder_decoder
        self._is_chat = not self._is_seq2seq and bool(self._tokenizer.chat_template)
        default = prompts.CHAT if self._is_chat else prompts.COMPLETION
        default = prompts.SEQ2SEQ if self._is_seq2seq else default
        self._prompt = chosen or prompts.Prompt(prompts.default_for(default, language))
        self._limit = position_limit(self._tokenizer, self._model)
        self._max_new_tokens = options.max_new_tokens
        usual = BATCH_SIZE if self._model.device.type == "cpu" else GPU_BATCH_SIZE
        self._rows = options.batch_size or usual
        self._fitting: Fitting[_Request, list[list[int]]] = Fitting(
            lambda parts: [tokens for part in parts for tokens in self._generate(part)]
        )
        self._check = UNMONITORED.check
        self.batch_size = self._rows * BATCHES_SORTED

        settings = self._model.generation_config
        ends = settings.eos_token_id
        ends = [*(ends if isinstance(ends, list) else [ends]), self._tokenizer.eos_token_id]
        self._ends = [token for token in dict.fromkeys(ends) if token is not None]
        self._pad = self._tokenizer.pad_token_id or 0
        settings.eos_token_id, settings.pad_token_id = self._ends or None, self._pad
        # An unknown token stays in sight, since dropping it would pass for a deletion. So does
        # the token that ends a model's reasoning.
        added = self._tokenizer.added_tokens_decoder
        special = {number for number, token in added.items() if token.special}
        special -= {number for number, token in added.items() if CLOSING.fullmatch(token.content)}
        self._hidden = special - {self._tokenizer.unk_token_id}
        precision = str(self._model.dtype).removeprefix("torch.")
        loaded = f"Loaded {name} on {self._model.device}, in {precision}."
        monitor.report(Note(f"{loaded} Prompt: {self._prompt.template!r}"))

    def correct(self, sentences: Sequence[str], /) -> list[Answer]:
        return self.correct_checking(sentences, UNMONITORED.check)

    def correct_checking(
        self, sentences: Sequence[str], check: Callable[[], None], /
    ) -> list[Answer]:
        self._check = check
        answers = [Answer("", Flaw.TOO_LONG)] * len(sentences)
        requests = filter(None, map(self._request, range(len(sentences)), sentences))
        for batch in self._batches(sorted(requests, key=lambda request: len(request.tokens))):
            for request, tokens in zip(batch, self._fitting(batch), strict=True):
                answer = self._answer(tokens[: request.budget])
                text = without_reasoning(answer.text, sentences[request.index])
                answers[request.index] = Answer(text, answer.flaw)
        return answers

    def _request(self, index: int, sentence: str) -> _Request | None:
        """None if the model has no room for the prompt and an answer as long as the sentence."""
        text = self._prompt.fill(sentence)
        if self._is_chat:
            text = self._tokenizer.apply_chat_template(
                [{"role": "user", "content": text}],
                add_generation_prompt=True,
                enable_thinking=False,
                tokenize=False,
            )
        tokens = self._encode(text, add_special_tokens=not self._is_chat)
        length = len(self._encode(sentence, add_special_tokens=False))
        room = self._limit - (1 if self._is_seq2seq else len(tokens))
        if len(tokens) > self._limit or length >= room:
            return None
        return _Request(index, tokens, min(room, self._max_new_tokens or 2 * length + 32))

    def _encode(self, text: str, *, add_special_tokens: bool) -> list[int]:
        tokens: list[int] = self._tokenizer.encode(
            text, add_special_tokens=add_special_tokens, truncation=False, verbose=False
        )
        return tokens

    def _batches(self, requests: Sequence[_Request]) -> Iterator[list[_Request]]:
        """Rows move on together, so the longest prompt must have room for the longest answer."""
        batch: list[_Request] = []
        for request in requests:
            budget = max(member.budget for member in [*batch, request])
            overruns = not self._is_seq2seq and len(request.tokens) + budget > self._limit
            if batch and (len(batch) == self._rows or overruns):
                yield batch
                batch = []
            batch.append(request)
        if batch:
            yield batch

    def _generate(self, batch: Sequence[_Request]) -> list[list[int]]:
        device = self._model.device
        width = max(len(request.tokens) for request in batch)
        ids = torch.full((len(batch), width), self._pad)
        mask = torch.zeros_like(ids)
        for row, request in enumerate(batch):
            # A decoder writes on from the end of its prompt, so it is padded on the left.
            length = len(request.tokens)
            span = slice(length) if self._is_seq2seq else slice(width - length, None)
            ids[row, span], mask[row, span] = torch.tensor(request.tokens), 1
        start = 1 if self._is_seq2seq else width

        def is_finished(sequences: Any, scores: Any, **_: Any) -> Any:
            self._check()
            # Each row has its own budget, so that no answer depends on the rest of its batch.
            finished = [
                len(tokens) >= request.budget or self._has_ended_line(tokens)
                for request, tokens in zip(batch, sequences[:, start:].tolist(), strict=True)
            ]
            return torch.tensor(finished, device=device)

        output = self._model.generate(
            input_ids=ids.to(device),
            attention_mask=mask.to(device),
            max_new_tokens=max(request.budget for request in batch),
            stopping_criteria=[is_finished],
        )
        return list(output[:, start:].tolist())

    def _has_ended_line(self, tokens: list[int]) -> bool:
        """A plain language model would write on for ever, so its answer is its first line."""
        return not (self._is_seq2seq or self._is_chat) and "\n" in self._decode(tokens).lstrip()

    def _answer(self, tokens: list[int]) -> Answer:
        end = next((at for at, token in enumerate(tokens) if token in self._ends), None)
        text = self._decode(tokens[:end])
        if self._has_ended_line(tokens[:end]):
            return Answer(text.lstrip().partition("\n")[0])
        return Answer(text, Flaw.TRUNCATED if end is None else None)

    def _decode(self, tokens: list[int]) -> str:
        shown = [token for token in tokens if token not in self._hidden]
        return str(self._tokenizer.decode(shown, clean_up_tokenization_spaces=False))
