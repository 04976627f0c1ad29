"""Held-out cases, on which a run reports as it trains and at its end."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from spanlock.cases import Case
from spanlock.formats.corpus.sentences import Sentence
from spanlock.languages import get_language
from spanlock.scoring import Report
from spanlock.scoring.scorer import score
from spanlock.synthetic.recipes import Recipe
from spanlock.systems import predict
from spanlock.systems.hf import HuggingFaceSystem
from spanlock.systems.options import HuggingFaceOptions
from spanlock.systems.prompts import SEQ2SEQ
from spanlock.training.calibration import Dial
from spanlock.training.pretrained import find_device
from spanlock.training.runs import Run
from spanlock.training.tagger import Tagger

SAMPLE = 300


@dataclass(frozen=True, slots=True)
class Standing:
    """`bias` is None for a seq2seq model."""

    report: Report
    bias: float | None
    is_synthetic: bool

    def __str__(self) -> str:
        scores = self.report.overall.scores
        found = scores.figures()
        text = f"F0.5 {found['f']:.2f} (P {found['precision']:.2f}, R {found['recall']:.2f})"
        if scores.robustness:
            text += f", strict CRS {found['strict_crs']:.2f}"
            text += " on rule-made variants" * self.is_synthetic
        at = "" if self.bias is None else f", at KEEP bias {self.bias:g}"
        return f"{text}{at}. Cases: {scores.cases:,}."


class Development:
    """Without variants of their own, a sample of English `cases` gets some by rule."""

    def __init__(self, cases: Sequence[Case], bias: float | None, device: str | None) -> None:
        self._bias, self._device = bias, device
        self._language = get_language(cases[0].language)
        self._is_synthetic = self._language.is_english and not any(it.variants for it in cases)
        self._cases = list(cases)
        drawn = sorted(Random(0).sample(range(len(cases)), min(SAMPLE, len(cases))))
        if self._is_synthetic:
            made = Recipe().make(Sentence.from_case(cases[at]) for at in drawn)
            for at, sentence in zip(drawn, made, strict=True):
                self._cases[at] = sentence.case
        self._sample = [self._cases[at] for at in drawn]

    def so_far(self, run: Run) -> Standing:
        """On the sample, between two steps. Training goes on as if nothing had happened."""
        model = run.model
        if isinstance(model, Tagger):
            was_training = model.training
            try:
                return self._of_tagger(model.eval(), self._sample)
            finally:
                model.train(was_training)
        with TemporaryDirectory(prefix="spanlock-") as folder:
            if model is not None:
                model.save(Path(folder))
            return self._of_seq2seq(run, Path(folder), self._sample)

    def at_the_end(self, run: Run) -> Standing:
        if run.is_seq2seq:
            return self._of_seq2seq(run, run.folder, self._cases)
        return self._of_tagger(Tagger.load(run.folder).to(find_device(self._device)), self._cases)

    def _of_tagger(self, tagger: Tagger, cases: Sequence[Case]) -> Standing:
        dial = Dial(tagger)
        bias = dial.best_bias(cases) if self._bias is None else self._bias
        return Standing(dial.score(cases, bias), bias, self._is_synthetic)

    def _of_seq2seq(self, run: Run, folder: Path, cases: Sequence[Case]) -> Standing:
        prompt = run.start.prompt or SEQ2SEQ
        system = HuggingFaceSystem(str(folder), HuggingFaceOptions(prompt, device=self._device))
        sources = [sample.source for case in cases for sample in case.samples]
        answers = predict(system, sources, raw_text=run.start.raw_text, language=self._language)
        report = score(cases, [answer.text for answer in answers], resamples=0)
        return Standing(report, None, self._is_synthetic)
