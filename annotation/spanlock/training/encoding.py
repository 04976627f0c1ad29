"""A case as a group of samples: aligned on sources for a tagger, on targets for a seq2seq model."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from spanlock.cases import Case
from spanlock.languages.detokenizer import detokenize
from spanlock.systems.prompts import PLACEHOLDER, Prompt
from spanlock.training.alignment import Subwords, align, subwords
from spanlock.training.batches import IGNORE, Group, Sample

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase


def tagged_group(
    case: Case,
    tokenizer: "PreTrainedTokenizerBase",
    tag: Callable[[Sequence[str], Sequence[str]], Sequence[int]],
    inputs: Callable[[Subwords], Mapping[str, Sequence[int]]] = lambda s: {"input_ids": s.ids},
) -> Group:
    """Encode `case` for a tagger, with labels and links at the first subword of each word.

    `tokenizer` must give character offsets. `tag` takes the words of a source and of a target. It
    returns a class for the start of the sentence, which labels the leading special token, and then
    one for each source word. `inputs` turns a source's subwords into the model's inputs.
    """
    sources = [subwords(tokenizer, sample.source) for sample in case.samples]
    labels = [
        _on_first_subwords(source, tag(source.words, sample.target.split()))
        for source, sample in zip(sources, case.samples, strict=True)
    ]
    group = [Sample(inputs(sources[0]), labels[0])]
    for variant, source, own in zip(case.variants, sources[1:], labels[1:], strict=True):
        # Deleting the word before a gap moves its APPEND to a word that rightly changes its tag.
        links = [
            (here, there)
            for here, there in align(sources[0], source, variant.perturbation)
            if labels[0][here] == own[there] != IGNORE
        ]
        group.append(Sample(inputs(source), own, links))
    return group


def seq2seq_group(
    case: Case,
    tokenizer: "PreTrainedTokenizerBase",
    prompt: str = PLACEHOLDER,
    *,
    raw_text: bool = True,
) -> Group:
    """Encode `case` for a seq2seq model, with a link at each unchanged subword of the targets.

    `tokenizer` must give character offsets. Each source replaces {sentence} in the `prompt`. With
    `raw_text`, the model reads and writes ordinary text, and otherwise tokens.
    """
    targets = [
        subwords(tokenizer, sample.target, raw_text=raw_text, as_target=True)
        for sample in case.samples
    ]
    group: list[Sample] = []
    for sample, target in zip(case.samples, targets, strict=True):
        text = Prompt(prompt).fill(detokenize(sample.source) if raw_text else sample.source)
        ids = tokenizer.encode(text, split_special_tokens=True, verbose=False)
        links = align(targets[0], target) if group else ()
        group.append(Sample({"input_ids": ids}, target.ids, links))
    return group


def _on_first_subwords(source: Subwords, classes: Sequence[int]) -> list[int]:
    labels = [IGNORE] * len(source.ids)
    for slot, label in zip(source.slots[:-1], classes, strict=True):
        if slot:
            labels[slot[0]] = label
    return labels
