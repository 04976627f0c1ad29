"""The neighbours of a probe: sentences that no system under test edits."""

from collections.abc import Sequence
from dataclasses import replace

from spanlock.probing.text import Text, has_reference
from spanlock.synthetic.correctors import Corrector
from spanlock.synthetic.surround import Surround

NONE_FOUND = (
    "No neighbouring sentence could be added to any sentence. A neighbour must be another sentence"
    " of the text that ends with a full stop, ? or !. It must be correct according to a reference,"
    " or be left unchanged by every system. Give more sentences or their references, or use another"
    " method."
)


def surround(text: Text, correctors: Sequence[Corrector], seed: int) -> Surround:
    """The method for `text`. Where `correctors` edit nearly all of it, their corrections serve.

    If they edit those too, only references can say which sentences are correct.
    """

    def is_left_alone(sentences: Sequence[str]) -> list[bool]:
        return list(map(all, zip(*(it.leaves_alone(sentences) for it in correctors), strict=True)))

    sources = [sentence.source for sentence in text.sentences]
    # The baseline comes last, and is the system that is trusted so far.
    outputs = zip(text.sentences, correctors[-1].outputs(sources), strict=True)
    corpus = [it if has_reference(it) else replace(it, target=output) for it, output in outputs]
    referenced = list(filter(has_reference, text.sentences))
    return Surround(corpus, seed, is_left_alone) or Surround(referenced, seed)
