"""A variant's review verdicts as one short string, which the database can group by."""

from collections.abc import Mapping

from spanlock.review import Verdict


def encode(verdicts: Mapping[int, Verdict]) -> str:
    """`verdicts`, by the reviewer's member number, as the text of `Variant.verdict_summary`.

    `3:11 7:10`: member 3 passed the variant, and member 7 found it correct but not faithful.
    """
    return " ".join(
        f"{number}:{verdict.correct:d}{verdict.faithful:d}"
        for number, verdict in sorted(verdicts.items())
    )


def decode(verdict_summary: str) -> dict[int, Verdict]:
    """The verdicts in a text that `encode` made."""
    entries = (entry.split(":") for entry in verdict_summary.split())
    return {int(number): Verdict(said[0] == "1", said[1] == "1") for number, said in entries}


def apart(verdict_summary: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Who judged, and what they said: `3:11 7:10` gives `("3", "7")` and `("11", "10")`."""
    parts = tuple(verdict_summary.replace(":", " ").split())
    return parts[::2], parts[1::2]
