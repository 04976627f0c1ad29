import json
import zlib
from collections.abc import Sequence
from hashlib import blake2b
from typing import Any, Self

from django.core.validators import MaxValueValidator, MinValueValidator, URLValidator
from django.db import models
from django.utils import timezone

from spanlock.reporting.display import fix_tables
from spanlock.reporting.markup import Table
from spanlock.scoring import CaseResult, Report
from spanlock.scoring.tallies import Tallies
from spanlock_server.jobs.models import Job
from spanlock_server.projects.models import Member
from spanlock_server.published import Published
from spanlock_server.releases.models import Release


class PublishedBoards(Published["Leaderboard"]):
    path = "release__project"


class Leaderboard(models.Model):
    """A release's rules for submissions. Its row is also the lock under which quota is counted."""

    release = models.OneToOneField(Release, models.PROTECT, primary_key=True, related_name="+")
    is_public = models.BooleanField(
        "make the leaderboard public",
        default=False,
        help_text="Anyone with the link can see the published scores. They cannot see any"
        " sentences or usernames.",
    )
    daily_quota = models.PositiveSmallIntegerField(
        "submissions per researcher per day",
        default=20,
        validators=[MaxValueValidator(10_000)],
        help_text="Failed submissions do not count. Enter 0 to close the leaderboard.",
    )

    objects = PublishedBoards()

    def __str__(self) -> str:
        return f"leaderboard of {self.release}"


class Submission(models.Model):
    """One system's try at a release. The identity baseline is the one without an owner."""

    release = models.ForeignKey(Release, models.PROTECT, related_name="submissions")
    owner = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    name = models.CharField(max_length=100)
    family = models.CharField(
        "type of system",
        max_length=40,
        blank=True,
        help_text="For example seq2seq, seq2edit or LLM.",
    )
    description = models.TextField(max_length=2000, blank=True)
    link = models.CharField(
        max_length=500,
        blank=True,
        validators=[
            URLValidator(
                ["http", "https"], message="Enter a URL that starts with http:// or https://."
            )
        ],
        help_text="The URL of a paper or a repository.",
    )
    is_published = models.BooleanField(
        "publish on the leaderboard",
        default=True,
        help_text="If you untick this, only you and the project's admins can see the submission.",
    )
    is_withdrawn = models.BooleanField(default=False)

    answered_split = models.TextField(
        blank=True, db_default="", default="", help_text="Empty if it answers the whole release."
    )
    system = models.CharField(max_length=200, blank=True, help_text="Empty for an uploaded file.")
    endpoint = models.CharField(max_length=500, blank=True)
    prompt = models.TextField(max_length=4000, blank=True)
    sealed_key = models.TextField(blank=True, help_text="Encrypted, and kept only during the run.")
    sealed_query_secret = models.TextField(
        blank=True, help_text="The endpoint with its whole query, kept as the key is."
    )
    is_keyless = models.BooleanField(default=False, help_text="It was submitted without a key.")
    max_new_tokens = models.PositiveIntegerField(
        "maximum tokens per answer",
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(1_000_000)],
        help_text="Leave this empty to let Spanlock choose a limit for each sentence.",
    )
    extra_body = models.JSONField(
        default=dict,
        blank=True,
        help_text="More fields for each request. A null value removes that field.",
    )
    input_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)
    is_unseen = models.BooleanField(
        default=False, help_text="It is a model's run, and its owner has not seen how it ended."
    )
    log = models.TextField(blank=True)

    # The latest of its jobs: running the model, scoring, then breaking the score down.
    job = models.OneToOneField(Job, models.PROTECT, null=True, related_name="+")
    scores = models.JSONField(null=True, help_text="As `spanlock score --json` prints them.")
    other_scores = models.JSONField(
        default=dict, blank=True, help_text="By split, for those that the release does not rank on."
    )
    scored_at = models.DateTimeField(null=True)
    is_explained = models.BooleanField(default=False, help_text="Its outcomes match its scores.")

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["release"], condition=models.Q(owner=None), name="baseline_once"
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_baseline(self) -> bool:
        return self.owner_id is None

    @property
    def state(self) -> str:
        """A job's state. Once there are scores it stays done, whatever later jobs come to."""
        if self.scored_at:
            return Job.State.DONE
        return self.job.state if self.job else Job.State.QUEUED

    @property
    def is_pending(self) -> bool:
        return self.state in Job.PENDING

    def scores_on(self, split: str) -> dict[str, Any] | None:
        """Scores name their split. Those of earlier versions have none, and pool all cases."""
        found = (self.scores, *self.other_scores.values())
        return next((it for it in found if it and it.get("split", "") == split), None)

    def results(self, split: str) -> tuple[CaseResult, ...]:
        """Every case on `split`. That takes seconds on a large release, so pages use `Analysis`."""
        return tuple(it.result for it in self.outcomes.filter(split=split).iterator(500))


class StoredAnswer(models.Model):
    """A model's answer, kept so that it is never asked again. See `answers.DatabaseStore`."""

    digest = models.CharField(max_length=32, null=True, help_text="Of its question.")  # noqa: DJ001
    text = models.TextField(blank=True)
    flaw = models.CharField(max_length=20, blank=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"answer {self.digest}"


class SavedAnswer(StoredAnswer):
    """An answer of a run that has not finished."""

    submission = models.ForeignKey(
        Submission, models.CASCADE, related_name="saved_answers", db_index=False
    )
    index = models.PositiveIntegerField(
        null=True, help_text="Its place among the run's inputs, if it was stored without a digest."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["submission", "digest"], name="saved_answer_once")
        ]


class Output(models.Model):
    """A submission's predictions, in the order of the inputs that it answers. Kept to rescore."""

    submission = models.OneToOneField(
        Submission, models.CASCADE, primary_key=True, related_name="output"
    )
    packed = models.BinaryField()
    warnings = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"predictions of {self.submission}"

    @classmethod
    def of(cls, lines: Sequence[str], warnings: Sequence[str]) -> Self:
        return cls(packed=zlib.compress(json.dumps(lines).encode()), warnings=list(warnings))

    @property
    def lines(self) -> list[str]:
        return list(json.loads(zlib.decompress(self.packed)))


class Outcome(models.Model):
    """What a submission did on one case. It holds the case's locks."""

    submission = models.ForeignKey(
        Submission, models.CASCADE, related_name="outcomes", db_index=False
    )
    number = models.PositiveIntegerField(help_text="The case's place in the release, from 1.")
    subset = models.TextField(blank=True, db_default="", default="")
    split = models.TextField(
        blank=True, db_default="", default="", help_text="That of the scores that it is part of."
    )
    variants = models.TextField(
        help_text="To filter by: “[unstable/replace/0/rare/,ADJ,NOUN,]” for each variant."
    )
    digest = models.CharField(
        max_length=16, blank=True, db_default="", default="", help_text="Of its predictions."
    )
    error_types = models.TextField(help_text="To filter by: “[DET][NOUN]”.")
    packed = models.BinaryField()

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["submission", "number"], name="outcome_once")
        ]

    def __str__(self) -> str:
        return f"case {self.number}"

    @classmethod
    def of(cls, submission: Submission, split: str, number: int, result: CaseResult) -> Self:
        variants = (
            (
                "stable" if variant.is_consistent else "unstable",
                "".join(variant.traits["action"]),
                "".join(variant.traits["distance"]),
                "".join(variant.traits["frequency"]),
                ",".join(["", *variant.traits["part_of_speech"], ""]),
            )
            for variant in result.variants
        )
        predictions = "\n".join(sample.prediction for sample in result.samples)
        types = {name for variant in result.variants for name in variant.traits["error_type"]}
        return cls(
            submission=submission,
            number=number,
            subset=result.subset,
            split=split,
            digest=blake2b(predictions.encode(), digest_size=8).hexdigest(),
            variants="".join(f"[{'/'.join(marks)}]" for marks in variants),
            error_types="".join(f"[{name}]" for name in sorted(types)),
            packed=zlib.compress(json.dumps(result.as_dict()).encode()),
        )

    @property
    def result(self) -> CaseResult:
        return CaseResult.from_dict(json.loads(zlib.decompress(self.packed)))


class Analysis(models.Model):
    """What pages need of all a submission's outcomes on one split. It is replaced with them."""

    submission = models.ForeignKey(
        Submission, models.CASCADE, related_name="analyses", db_index=False
    )
    split = models.TextField(blank=True)
    fixes = models.JSONField(help_text="The tables of what to fix.")
    packed = models.BinaryField(help_text="The counts for a paired test.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["submission", "split"], name="analysis_once")
        ]

    def __str__(self) -> str:
        return f"analysis of {self.submission}"

    @classmethod
    def of(cls, submission: Submission, split: str, report: Report) -> Self:
        tallies = Tallies.of(report.results, report.settings.beta)
        return cls(
            submission=submission,
            split=split,
            fixes=[table._asdict() for table in fix_tables(report)],
            packed=zlib.compress(json.dumps(tallies.as_dict()).encode()),
        )

    @property
    def tallies(self) -> Tallies:
        return Tallies.from_dict(json.loads(zlib.decompress(self.packed)))

    @property
    def fix_tables(self) -> list[Table]:
        return [Table(**table) for table in self.fixes]
