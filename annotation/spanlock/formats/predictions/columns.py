"""Which of a file's columns holds the predictions, and which their ids."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz

from spanlock.files.inputs import InputFile
from spanlock.files.problems import quoted
from spanlock.files.tables import column_key
from spanlock.formats.predictions.checks import ALIKE
from spanlock.formats.predictions.ids import first_few, fit
from spanlock.reasoning import without_reasoning

Columns = Mapping[str, Sequence[str]]

# Names as `column_key` spells them. One of an earlier group wins.
_TEXT = "(?:text|sentence)?s?"
_OF_A_SYSTEM = re.compile(
    rf"(?:model|system)?(?:prediction|predicted|predict|pred|hypothesis|hyp){_TEXT}"
    r"|(?:model|system)(?:output|correction)s?"
)
_OF_A_SYSTEM_OR_GOLD = re.compile(rf"(?:output|corrected|correction){_TEXT}")
# A model's raw reply often stands beside the answer that was parsed from it.
_OF_A_REPLY = re.compile(rf"(?:model)?(?:answer|completion|response|generated){_TEXT}")
_GROUPS = (_OF_A_SYSTEM, _OF_A_SYSTEM_OR_GOLD, _OF_A_REPLY)
_ID_NAMES = ("sampleid", "id", "sentenceid", "sentid", "index", "idx")
# These may as well number documents or runs, so their values must show that they are ids.
_MAYBE_AN_ID = re.compile(r".*(?:id|idx|index|key|no|num|number)|line|row|n|i|unnamed0|column1")
_SOURCE_NAMES = {"source", "src", "input", "original"}
_OTHER_NAMES = {*_SOURCE_NAMES, "subset", "target", "tgt", "reference", "gold"}
_IS_NUMBER = re.compile(r"[-+\d.,e]*").fullmatch
_NAMES_SHOWN = 12
_ROWS_TO_JUDGE = 200
# A column with this share of the sources, or of the targets, is a copy of them.
_COPIED = 0.9


@dataclass(frozen=True, slots=True)
class ColumnChoice:
    """The column that the user named, if any, and what a guess can go by.

    `targets` is None where they are unknown or secret. `warn` is told if they are passed over.
    `sources` and `ids` are empty on the lines that cleaning left out.
    """

    wanted: str | None
    sources: Sequence[str]
    targets: Sequence[str] | None
    ids: Sequence[str]
    warn: Callable[[str], None]

    def id_column(self, columns: Columns) -> str | None:
        """The column whose values best name the samples; failing that, one that is called an id."""
        keys = {column_key(name): name for name in columns if name != self.wanted}
        usual = [keys[key] for key in _ID_NAMES if key in keys]
        ids = set(filter(None, self.ids))
        others = [
            name
            for key, name in keys.items()
            if _MAYBE_AN_ID.fullmatch(key) or not ids.isdisjoint(columns[name])
        ]
        fits = {name: fit(columns[name], self.ids) for name in (*usual, *others)}
        best = max(fits, key=fits.__getitem__, default=None)
        return best if best and fits[best] > 0.75 else next(iter(usual), None)

    def column(self, file: InputFile, columns: Columns, id_column: str | None) -> str:
        """The one of `columns` that holds the predictions. If unclear, the user is asked."""
        names = list(columns)
        free = [
            name
            for name in names
            if name != id_column
            and column_key(name) not in _OTHER_NAMES
            and not (any(columns[name]) and all(map(_IS_NUMBER, columns[name])))
        ]
        if self.wanted:
            groups = [[self.wanted] if self.wanted in names else []]
            groups += [[name for name in names if column_key(name) == column_key(self.wanted)]]
        else:
            groups = [[n for n in names if group.fullmatch(column_key(n))] for group in _GROUPS]
            groups += [free]
        found = next(filter(None, groups), [])
        if len(found) != 1:
            raise self._question(file, names)
        if self.wanted or len(free) < 2:
            return found[0]
        return self._not_the_targets(file, columns, found[0], free)

    def _not_the_targets(
        self, file: InputFile, columns: Columns, name: str, free: Sequence[str]
    ) -> str:
        """`name`, unless that seems to hold the targets and another column the predictions."""
        texts = {n: list(map(_letters, columns[n])) for n in free if " " in "".join(columns[n])}
        own = texts.pop(name, [])
        if texts and not _SOURCE_NAMES.intersection(map(column_key, columns)):
            sources = set(map(_letters, filter(None, self.sources)))
            likeliest = max(texts, key=lambda other: _share(sources, texts[other]))
            if _share(sources, texts[likeliest]) >= _COPIED:
                del texts[likeliest]
        targets = set(map(_letters, self.targets or ())).difference(map(_letters, self.sources))
        others = [n for n in texts if texts[n] != own and _share(targets, texts[n]) < _COPIED]
        rivals = [other for other in others if _are_alike(own, texts[other])]
        is_named_so = _OF_A_SYSTEM.fullmatch(column_key(name))
        if others and _share(targets, own) >= _COPIED:
            if len(rivals) == 1 and not is_named_so:
                self.warn(
                    f"{file.name}: the predictions were read from {quoted(rivals[0])}, because"
                    f" {quoted(name)} contains the targets."
                )
                return rivals[0]
            if rivals or not is_named_so:
                raise self._question(
                    file, list(columns), f", because {quoted(name)} contains the targets"
                )
        elif _OF_A_SYSTEM_OR_GOLD.fullmatch(column_key(name)) and rivals:
            raise self._question(file, list(columns))
        return name

    def _question(self, file: InputFile, names: Sequence[str], why: str = "") -> Exception:
        cause = f"It is unclear which column contains the predictions{why}"
        if self.wanted:
            cause = f"There is no column {quoted(self.wanted)}"
        choices = first_few(names, _NAMES_SHOWN) or "no column with text"
        fix = "Choose one with `--column NAME`."
        return file.error("unknown_column", f"{cause}. The file has {choices}. {fix}")


def is_usual_name(name: str) -> bool:
    """Whether `name` is a column name that files of predictions often have."""
    key = column_key(name)
    is_id = key in _ID_NAMES or bool(re.fullmatch(r"\w+_id", name.strip()))
    return is_id or key in _OTHER_NAMES or any(group.fullmatch(key) for group in _GROUPS)


def _letters(text: str) -> str:
    """What stays the same whether a sentence is tokenised or not, and its accents composed."""
    return column_key(unicodedata.normalize("NFD", without_reasoning(text))) + "," * text.count(",")


def _share(wanted: set[str], texts: Sequence[str]) -> float:
    return len(wanted.intersection(texts)) / max(len(wanted), 1)


def _are_alike(first: Sequence[str], second: Sequence[str]) -> bool:
    pairs = list(zip(first[:_ROWS_TO_JUDGE], second, strict=False))
    return 2 * sum(fuzz.ratio(a[:500], b[:500]) >= ALIKE for a, b in pairs) > len(pairs)
