from django.db import models
from django.utils import timezone

from spanlock.formats.release.card import ReleaseInfo
from spanlock.languages import ENGLISH, Language, get_language
from spanlock_server.jobs.models import Job, Upload
from spanlock_server.projects.models import Project

ALPHA = "Krippendorff's alpha"


class Clean(models.TextChoices):
    """Which variants of a loaded benchmark are left out."""

    NONE = "", "None: keep the benchmark as its authors released it"
    FINDINGS = "findings", "Variants that fail an automatic check or get a warning"
    REFUSALS = "refusals", "Only variants that fail an automatic check"


class Release(models.Model):
    """A snapshot of complete cases. It is ready, and never changes, once it has a checksum."""

    class Basis(models.TextChoices):
        WORK = "work", "Frozen from this project"
        FILE = "file", "Loaded from a file"
        ROBUSTGEC = "robustgec", "The released RobustGEC"

    project = models.ForeignKey(Project, models.PROTECT, related_name="releases")
    name = models.CharField(max_length=100)
    version = models.CharField(max_length=40)
    description = models.TextField(
        blank=True,
        max_length=5000,
        help_text="Shown on the release's page and in its dataset card. You can use Markdown.",
    )
    license = models.CharField(
        "licence",
        max_length=60,
        blank=True,
        help_text="For example cc-by-4.0. If Hugging Face does not know the licence, the dataset"
        " card lists it as “other”.",
    )
    terms = models.TextField(
        "terms of use",
        blank=True,
        max_length=5000,
        help_text="What the owners of the corpora allow. You can use Markdown.",
    )
    citation = models.TextField(
        blank=True, max_length=5000, help_text="How to cite this release, in BibTeX."
    )
    hides_targets = models.BooleanField(
        default=False,
        help_text="Researchers can download the inputs and see overall scores, but cannot see the"
        " corrected sentences.",
    )
    basis = models.CharField(max_length=10, choices=Basis, default=Basis.WORK)
    upload = models.ForeignKey(Upload, models.SET_NULL, null=True, related_name="+")
    chosen_subsets = models.JSONField(default=list, help_text="Empty for all.")
    only_secret_cases = models.BooleanField(
        default=False, help_text="Cases whose targets an open release has are left out."
    )
    splits = models.JSONField(null=True, help_text="See `Splits`.")
    job = models.OneToOneField(Job, models.PROTECT, null=True, related_name="+")
    archive = models.ForeignKey(
        Upload,
        models.PROTECT,
        null=True,
        related_name="+",
        help_text="Written once, so that its bytes outlast any upgrade.",
    )
    case_count = models.PositiveIntegerField(default=0)
    checksum = models.CharField(max_length=64, blank=True, help_text="SHA-256 of its JSONL.")
    contents = models.JSONField(default=dict, help_text="See `contents.Contents`.")
    left_out = models.JSONField(default=list, help_text="A list of {code, reason, cases}.")
    card = models.JSONField(default=dict, help_text="The date, tools, agreement and facts.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(fields=["project", "name", "version"], name="release_once")
        ]

    def __str__(self) -> str:
        return f"{self.name} {self.version}"

    @property
    def has_references(self) -> bool:
        """Whether some case has more than one."""
        return "references" in self.contents

    @property
    def against(self) -> list[str]:
        """The systems that its variants were made against."""
        return sorted(self.contents.get("against", ()))

    @property
    def has_names(self) -> bool:
        """Whether some variant's provenance has approvers, or systems that it was made against."""
        return "approvers" in self.contents

    @property
    def is_ready(self) -> bool:
        return bool(self.checksum)

    @property
    def state(self) -> str:
        """`ready`, or the state of its job."""
        if self.is_ready:
            return "ready"
        return self.job.state if self.job else Job.State.QUEUED

    @property
    def language(self) -> Language:
        """That of its cases, which the tools that locked them name unless it is English."""
        return get_language(self.card.get("tools", {}).get("language", ENGLISH.code))

    @property
    def has_parts(self) -> bool:
        subsets = self.contents.get("subsets", [])
        return len(subsets) > 1 or any(subset["splits"] for subset in subsets)

    @property
    def known_errors(self) -> str:
        """How its reviewers did on known errors. Earlier versions stored it under another name."""
        facts: dict[str, str] = self.card.get("facts", {})
        return facts.get("Known errors") or facts.get("Known faults", "")

    @property
    def alphas(self) -> list[tuple[str, float | None]]:
        agreement = self.card.get("agreement", {})
        return [(question, agreement[question][ALPHA]) for question in sorted(agreement)]

    @property
    def info(self) -> ReleaseInfo:
        return ReleaseInfo(
            name=self.name,
            version=self.version,
            description=self.description,
            license=self.license,
            terms=self.terms,
            citation=self.citation,
            **self.card,
        )


class FrozenCase(models.Model):
    release = models.ForeignKey(Release, models.CASCADE, related_name="cases", db_index=False)
    number = models.PositiveIntegerField(help_text="Its place in the release, from 1.")
    subset = models.TextField(blank=True)
    split = models.TextField(blank=True)
    original_key = models.BigIntegerField(
        null=True, help_text="Of the original that it copies, by which later releases know it."
    )
    line = models.TextField(help_text="The case as a line of the release's JSONL.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["release", "number"], name="case_once")]

    def __str__(self) -> str:
        return f"case {self.number}"
