"""Spanlock's own format: one case a line, with all that is known of it.

Releases are stored and checksummed in this form, so the bytes written for a case never change
within a format version. Every line has the same keys, so that Arrow can give each a type.

A case with several references adds `other_targets` and `other_locks`. `target` and `locks` stay the
first reference's, so a reader that knows only one reference still reads a valid case.

A case in another language than English adds `language`. In reading, a variant may also be just its
source: see `plain_variants`.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from spanlock.cases import NAME_LISTS, Approval, Case, Origin, Pair, Provenance, Variant
from spanlock.cleaned import places
from spanlock.edits import Edit
from spanlock.errors import Problem, SpanlockError
from spanlock.files import limits
from spanlock.files.problems import ProblemHandler
from spanlock.files.text import tidy
from spanlock.formats.para import label
from spanlock.formats.plain_variants import derived
from spanlock.formats.spacing import is_raw, shown, stated, tokenized
from spanlock.languages import ENGLISH, Language, get_language
from spanlock.locks import Lock, of_reference

FORMAT_VERSION = 1
OTHER_TARGETS, OTHER_LOCKS = "other_targets", "other_locks"

Json = dict[str, Any]

_DEPTH = 5  # Of the text of an edit of a variant.
_KINDS = {str: "text", int: "a whole number", bool: "true or false", list: "a list"}
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def write_jsonl(cases: Iterable[Case]) -> Iterator[bytes]:
    """One line of JSON for each of `cases`."""
    return (json_line(to_json(case)) for case in cases)


def write_inputs_jsonl(cases: Iterable[Case]) -> Iterator[bytes]:
    """What a system is given, with an id for each source: no targets and no locks."""
    return (input_lines(case, number) for number, case in enumerate(cases, 1))


def input_lines(case: Case, number: int) -> bytes:
    """The id and source of each sample of `case`. `number` names a case that has no id."""
    place = {"subset": case.subset, **stated(case.language)}
    samples = zip(sample_ids(case, number), shown(case).samples, strict=True)
    return b"".join(json_line({"id": id, **place, "source": it.source}) for id, it in samples)


def sample_ids(case: Case, number: int) -> list[str]:
    """`ID-O`, `ID-A1` and so on. A case without an id goes by its `number`, counted from 1."""
    return [f"{case.id or number}-{label(index)}" for index in places(case).numbers]


def json_line(value: object) -> bytes:
    """`value` as one line of JSON, in UTF-8."""
    line = _encode(value)
    if not line.isascii():
        # JSON allows these in a string, but many readers of lines break at them.
        for character in "\x85\u2028\u2029":
            line = line.replace(character, f"\\u{ord(character):04x}")
    return f"{line}\n".encode()


def to_json(case: Case) -> Json:
    """`case` as the JSON object that `from_json` reads."""
    case = shown(case)
    locks = case.locks
    result: Json = {
        "format_version": FORMAT_VERSION,
        "id": case.id,
        "subset": case.subset,
        "split": case.split,
        "source": case.original.source,
        "target": case.original.target,
        "locks": None if locks is None else [lock.as_dict() for lock in of_reference(locks)],
        "variants": [_variant_json(variant) for variant in case.variants],
        "extra": [{"name": name, "value": value} for name, value in sorted(case.extra.items())],
        **stated(case.language),
    }
    if case.original.other_targets:
        result[OTHER_TARGETS] = list(case.original.other_targets)
        result[OTHER_LOCKS] = [lock.as_dict() for lock in locks or () if lock.reference]
    return result


def _variant_json(variant: Variant) -> Json:
    result: Json = {
        "source": variant.source,
        "target": variant.target,
        "perturbation": None,
        "provenance": None,
    }
    if variant.other_targets:
        result[OTHER_TARGETS] = list(variant.other_targets)
    if variant.perturbation is not None:
        result["perturbation"] = [
            {"start": edit.start, "end": edit.end, "text": edit.text}
            for edit in variant.perturbation
        ]
    if provenance := variant.provenance:
        result["provenance"] = {
            "origin": provenance.origin,
            "approval": provenance.approval,
            "author": provenance.author,
            "round": provenance.round,
            "assisted": provenance.assisted,
            **{key: list(names) for key, names in provenance.names.items()},
        }
    return result


def is_case(value: object) -> bool:
    """Whether a JSON record is in this format, and not a plain pair."""
    if isinstance(value, dict):
        return isinstance(value.get("variants"), list) or "format_version" in value
    return isinstance(value, Case)


def from_json(value: object) -> Case:
    """The inverse of `to_json`. A ValueError says, in words for the user, what is wrong."""
    if (version := _get(value, "format_version", int, FORMAT_VERSION)) > FORMAT_VERSION:
        raise ValueError(f"The case has format version {version}. Upgrade Spanlock to read it.")
    language = _language(value)
    if language.by_character:
        value = _in_tokens(value, language)
    original = Pair(*_texts(value), other_targets=_other_targets(value))
    given, stored = _get(value, "variants", list), _get(value, "locks", list, None)
    is_plain = any(map(_is_plain, given))
    if is_plain and stored is None and is_raw(original.source) and not language.by_character:
        original = tokenized(original, language)
    length = original.source.count(" ") + 1
    locks = None if stored is None else _locks(stored, length) + _other_locks(value, original)
    if is_plain and locks is None:
        for excess in filter(None, map(limits.too_long, (original.source, *original.targets))):
            raise ValueError(excess)
        (locks,) = language.extract([original])
    variants = tuple(
        _derived(item, original, locks or (), language)
        if _is_plain(item)
        else _variant(item, length)
        for item in given
    )
    if any(len(variant.other_targets) != len(original.other_targets) for variant in variants):
        raise ValueError(f"Each variant needs as many “{OTHER_TARGETS}” as its original has.")
    return Case(
        original,
        variants,
        id=_id(value),
        subset=_get(value, "subset", str, ""),
        split=_get(value, "split", str, ""),
        locks=locks,
        extra={
            _get(item, "name", str): _get(item, "value", str)
            for item in _get(value, "extra", list, [])
        },
        language=language.code,
    )


def read_jsonl(
    records: Iterable[tuple[int, Any]],
    file: str,
    refuse: ProblemHandler,
    parse: Callable[[Any], Case] = from_json,
) -> Iterator[tuple[int, Case]]:
    """Each valid case that `parse` makes of the `records` of `file`, with its line."""
    for line, value in records:
        try:
            case = value if isinstance(value, Case) else parse(value)
        except ValueError as error:
            refuse(Problem("bad_case", str(error), file, line))
        else:
            yield line, case


def _language(value: object) -> Language:
    """The language that a record states. A ValueError says if there is no such code."""
    try:
        return get_language(_get(value, "language", str, "") or ENGLISH.code)
    except SpanlockError as error:
        raise ValueError(str(error)) from None


def _in_tokens(value: Any, language: Language, key: str = "", depth: int = 0) -> Any:
    """A record whose sentences and edits have a space between all their tokens."""
    if isinstance(value, str) and key in ("source", "target", OTHER_TARGETS, "correction", "text"):
        return language.read(tidy(value))
    if isinstance(value, list) and depth < _DEPTH:
        return [_in_tokens(item, language, key, depth + 1) for item in value]
    if isinstance(value, dict) and depth < _DEPTH:
        return {name: _in_tokens(item, language, name, depth + 1) for name, item in value.items()}
    return value


def _id(value: Any) -> str:
    return str(value["id"]) if type(value.get("id")) is int else _get(value, "id", str, "")


def _texts(value: object) -> tuple[str, str]:
    if not (source := tidy(_get(value, "source", str))):
        raise ValueError("A source is empty. Only a target can be empty.")
    return source, tidy(_get(value, "target", str))


def _other_targets(value: object) -> tuple[str, ...]:
    targets = _get(value, OTHER_TARGETS, list, ())
    if not all(isinstance(target, str) for target in targets):
        raise ValueError(f"“{OTHER_TARGETS}” must be a list of texts.")
    if excess := limits.too_many_references(len(targets) + 1):
        raise ValueError(excess)
    return tuple(map(tidy, targets))


def _other_locks(value: object, original: Pair) -> tuple[Lock, ...]:
    if not (count := len(original.other_targets)):
        return ()
    items = _get(value, OTHER_LOCKS, list)
    locks = [
        replace(lock, reference=_get(item, "reference", int))
        for item, lock in zip(items, _locks(items, original.source.count(" ") + 1), strict=True)
    ]
    if not all(1 <= lock.reference <= count for lock in locks):
        raise ValueError(f"The “reference” of each of “{OTHER_LOCKS}” must be from 1 to {count}.")
    return tuple(sorted(locks, key=lambda lock: lock.reference))


def _locks(items: list[object], length: int) -> tuple[Lock, ...]:
    return tuple(
        Lock(*_span(item, length), tidy(_get(item, "correction", str)), _get(item, "type", str))
        for item in items
    )


def _is_plain(value: object) -> bool:
    return isinstance(value, str) or (isinstance(value, dict) and value.get("target") is None)


def _derived(value: Any, original: Pair, locks: tuple[Lock, ...], language: Language) -> Variant:
    record = {"source": value} if isinstance(value, str) else value
    source = tidy(_get(record, "source", str))
    return derived(original, locks, source, language, _provenance(record))


def _variant(value: object, length: int) -> Variant:
    edits = _get(value, "perturbation", list, None)
    if edits is not None:
        edits = tuple(Edit(*_span(edit, length), _get(edit, "text", str)) for edit in edits)
    return Variant(*_texts(value), edits, _provenance(value), other_targets=_other_targets(value))


def _provenance(variant: object) -> Provenance | None:
    if (value := _get(variant, "provenance", dict, None)) is None:
        return None
    for key, choices in (("origin", Origin), ("approval", Approval)):
        if _get(value, key, str) not in list(choices):
            raise ValueError(f"“{key}” must be one of: {', '.join(choices)}.")
    return Provenance(
        Origin(value["origin"]),
        Approval(value["approval"]),
        _get(value, "author", str, ""),
        _get(value, "round", int, 1),
        _get(value, "assisted", bool, False),
        **{key: _names(value, key) for key in NAME_LISTS},
    )


def _names(value: Json, key: str) -> tuple[str, ...]:
    names = _get(value, key, list, [])
    if not all(isinstance(name, str) and name for name in names):
        raise ValueError(f"“{key}” must be a list of names.")
    return tuple(names)


def _span(value: object, length: int) -> tuple[int, int]:
    start, end = _get(value, "start", int), _get(value, "end", int)
    if not 0 <= start <= end <= length:
        raise ValueError(
            f"The span {start} {end} is outside the source, which has {length} tokens."
        )
    return start, end


def _get(value: object, key: str, kind: type, default: object = ...) -> Any:
    if not isinstance(value, dict):
        raise ValueError(f"An object with the key “{key}” was expected.")
    found = value.get(key)
    if type(found) is kind:
        return found
    if found is not None:
        raise ValueError(f"“{key}” must be {_KINDS.get(kind, 'an object')}.")
    if default is ...:
        raise ValueError(f"The key “{key}” is missing.")
    return default
