"""What a score depends on besides the text, and the signature that states it."""

from dataclasses import dataclass
from enum import StrEnum
from numbers import Real

from spanlock.errors import SpanlockError
from spanlock.files.arguments import kind_of
from spanlock.languages import ENGLISH, get_language

# Raise this whenever a change to tokenising, respacing or a metric can move a figure.
METRIC_VERSION, MAXMATCH_VERSION = 1, 1
MAX_BETA = 1_000


class Metric(StrEnum):
    """How edits are matched: by their exact spans, as in `errant_compare`, or by MaxMatch."""

    ERRANT = "errant"
    MAXMATCH = "maxmatch"


class Tokenize(StrEnum):
    SPACY = "spacy"
    NONE = "none"


class Respace(StrEnum):
    AUTO = "auto"
    ALWAYS = "always"
    NEVER = "never"


class Mode(StrEnum):
    """What two edits must share to match. The values are the flags of `errant_compare`."""

    CORRECTION = "cs"
    TYPED_CORRECTION = "cse"
    SPAN_DETECTION = "ds"
    TOKEN_DETECTION = "dt"


class Size(StrEnum):
    """Which edits count: all, those of at most one token a side, or the others."""

    ALL = "all"
    SINGLE = "single"
    MULTI = "multi"


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    """How to score. The defaults give the published figures.

    - `tokenize`: "spacy" tokenises all text first, and "none" leaves it as it is.
    - `respace`: whether predictions get the spaces that their sources have: "auto", "always" or
      "never".
    - `beta`: the F-score's beta.
    - `mode`: what an edit must share with the reference: "cs", "cse", "ds" or "dt", as in ERRANT.
    - `size`: which edits count: "all", "single" (at most one token on each side) or "multi".
    - `ignore`: error types to leave out.
    - `language`: a BCP 47 code. Cases that are not in English are scored in their own language.
    - `metric`: "errant" or "maxmatch", for an M2 file. By default both are computed.
    """

    tokenize: Tokenize = Tokenize.SPACY
    respace: Respace = Respace.AUTO
    beta: float = 0.5
    mode: Mode = Mode.CORRECTION
    size: Size = Size.ALL
    ignore: tuple[str, ...] = ()
    language: str = ENGLISH.code
    metric: Metric | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.beta, Real):
            raise TypeError(f"`beta` must be a number, not {kind_of(self.beta)}.")
        if not 0 < self.beta <= MAX_BETA:
            raise SpanlockError(f"Beta must be above 0 and at most {MAX_BETA:,}, not {self.beta}.")
        object.__setattr__(self, "language", get_language(self.language).code)
        for name, kind in _CHOICES.items():
            if (value := getattr(self, name)) in list(kind):
                object.__setattr__(self, name, kind(value))
            elif value is not None or kind is not Metric:
                raise SpanlockError(
                    f"There is no {name} {value!r}. Choose from: {', '.join(kind)}."
                )
        ignore = (self.ignore,) if isinstance(self.ignore, str) else tuple(self.ignore)
        object.__setattr__(self, "ignore", ignore)
        if self.metric is Metric.MAXMATCH and not self.suits_maxmatch:
            raise SpanlockError("MaxMatch has no mode, size or ignored types. Leave those out.")

    @property
    def suits_maxmatch(self) -> bool:
        return (self.mode, self.size, self.ignore) == (Mode.CORRECTION, Size.ALL, ())

    @property
    def needs_types(self) -> bool:
        return self.mode is Mode.TYPED_CORRECTION or bool(self.ignore)


_CHOICES = {"tokenize": Tokenize, "respace": Respace, "mode": Mode, "size": Size, "metric": Metric}
DEFAULTS = Settings()


def signature(settings: Settings = DEFAULTS) -> str:
    """`settings` and the tools' versions as one line. Only scores with equal ones compare."""
    fields: dict[str, object] = {
        "metric": METRIC_VERSION,
        "tokenize": settings.tokenize,
        "respace": settings.respace,
        "beta": f"{settings.beta:g}",
    }
    language = get_language(settings.language)
    if settings.metric is Metric.MAXMATCH:
        fields |= {"maxmatch": MAXMATCH_VERSION, "language": language.code}
        fields |= language.versions() if settings.tokenize is Tokenize.SPACY else {}
    else:
        ignore = ",".join(sorted(set(settings.ignore))) or "none"
        fields |= {"mode": settings.mode, "size": settings.size, "ignore": ignore}
        fields |= language.versions()
    return "|".join(f"{name}:{value}" for name, value in fields.items())
