"""A run of training, in a folder that says what it is for, so that it can be taken up again."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import cached_property
from hashlib import sha256
from pathlib import Path

import torch
from filelock import FileLock, Timeout

from spanlock.cases import Case
from spanlock.errors import SpanlockError
from spanlock.files.writing import DRAFT_PREFIX, write_text
from spanlock.systems.prompts import SEQ2SEQ
from spanlock.training import tags
from spanlock.training.loop import fit
from spanlock.training.pretrained import find_device, is_seq2seq
from spanlock.training.seq2seq import Seq2Seq
from spanlock.training.settings import Settings, Start, Step
from spanlock.training.tagger import MANIFEST, Tagger

RECORD = "training.json"
CHECKPOINT = "checkpoint.safetensors"
LOCK = "training.lock"


class Run:
    """Trains a model on cases, with CPR wherever they have variants, and saves it in `folder`."""

    def __init__(
        self, folder: Path, start: Start, cases: Sequence[Case], settings: Settings
    ) -> None:
        self.folder, self.start, self.cases, self.settings = folder, start, cases, settings
        self.too_long = 0
        self.model: Tagger | Seq2Seq | None = None  # Once `steps` has begun.
        digest = sha256()
        for case in cases:
            digest.update(json.dumps([(s.source, s.target) for s in case.samples]).encode())
        self._plan = {**asdict(start), **asdict(settings), "data": digest.hexdigest()}
        self.is_finished = self._earlier_outcome()

    @cached_property
    def is_seq2seq(self) -> bool:
        return is_seq2seq(self.start.model)

    def steps(self, device: str | None = None) -> Iterator[Step]:
        """Do what is left. `too_long`, the cases that the model cannot hold, is set first."""
        if self.is_finished:
            return
        place = find_device(device)
        torch.manual_seed(self.settings.seed)
        self.model = model = self._model()
        encoded = map(model.encode, self.cases)
        groups = [group for group in encoded if max(s.length for s in group) <= model.limit]
        self.too_long = len(self.cases) - len(groups)
        if not groups:
            raise SpanlockError(
                f"Every sentence is longer than the model's limit of {model.limit} subwords."
            )
        try:
            with FileLock(self.folder / LOCK, blocking=False):
                for draft in self.folder.glob(f"{DRAFT_PREFIX}*"):  # Left by a killed run.
                    draft.unlink()
                self._record()
                yield from fit(model, groups, self.settings, self.folder / CHECKPOINT, place)
                model.save(self.folder)
                self.is_finished = True
                self._record()
                (self.folder / CHECKPOINT).unlink(missing_ok=True)
        except Timeout:
            raise SpanlockError(f"Another run is training in {self.folder}.") from None

    def _model(self) -> Tagger | Seq2Seq:
        name = self.start.model
        if self.is_seq2seq:
            return Seq2Seq(name, self.start.prompt or SEQ2SEQ, raw_text=self.start.raw_text)
        if self.start.prompt is not None:
            raise SpanlockError(f"Only a seq2seq model takes a prompt, and {name} is not one.")
        if (Path(name) / MANIFEST).is_file():
            return Tagger.load(Path(name))
        originals = (case.original for case in self.cases)
        tagged = (tags.tags_for(pair.source.split(), pair.target.split()) for pair in originals)
        return Tagger.from_encoder(name, tags.vocabulary(tagged, self.start.tags))

    def _earlier_outcome(self) -> bool:
        """Whether this run has been finished before. Anything else in the folder is refused."""
        if all(path.name.startswith((LOCK, DRAFT_PREFIX)) for path in self.folder.glob("*")):
            return False
        try:
            record = json.loads((self.folder / RECORD).read_text(encoding="utf-8"))
            differing = [name for name, value in self._plan.items() if record[name] != value]
            is_finished = bool(record["finished"])
        except (FileNotFoundError, ValueError, LookupError, TypeError):
            raise SpanlockError(
                f"{self.folder} contains other files. Choose a new folder."
            ) from None
        # A run that stopped before its first checkpoint has left nothing to lose.
        if differing and (is_finished or (self.folder / CHECKPOINT).exists()):
            names = ", ".join(name.replace("_", " ") for name in differing)
            raise SpanlockError(
                f"{self.folder} contains a run that differs in: {names}. To continue that run, use"
                f" the settings in its {RECORD}. Otherwise choose a new folder."
            )
        return is_finished

    def _record(self) -> None:
        record = {**self._plan, "too_long": self.too_long, "finished": self.is_finished}
        write_text(self.folder / RECORD, json.dumps(record, indent=1))
