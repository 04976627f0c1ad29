"""A tagger that `spanlock train` made, run in this process. Needs the `train` extra."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from spanlock.errors import SpanlockError
from spanlock.systems.options import TaggerOptions
from spanlock.systems.protocol import PredictionError
from spanlock.training.decoding import decode, proposals
from spanlock.training.pretrained import find_device
from spanlock.training.tagger import Tagger


class TaggerSystem:
    """Without a `keep_bias`, it decodes with the one that is saved in the folder."""

    # Many at once, since they are sorted by length before they are padded.
    batch_size = 512

    def __init__(self, folder: Path, options: TaggerOptions) -> None:
        try:
            self._tagger = Tagger.load(folder).to(find_device(options.device))
        except SpanlockError as error:
            raise PredictionError(str(error)) from error
        self._keep_bias = self._tagger.keep_bias if options.keep_bias is None else options.keep_bias

    def correct(self, sentences: Sequence[str], /) -> list[str]:
        tokens = [tuple(sentence.split()) for sentence in sentences]
        propose = partial(proposals, self._tagger)
        corrected = decode(tokens, propose, self._keep_bias, self._tagger.passes)
        return list(map(" ".join, corrected))
