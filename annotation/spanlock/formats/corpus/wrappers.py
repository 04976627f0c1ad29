"""What a data set puts around its sentences: an instruction, an id, a label, or tags on errors.

Each is taken off only if the file as a whole shows that it is no part of the text. Words that the
correction replaces are the learner's, however many sentences they open.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice

from rapidfuzz.distance import Levenshtein
from rapidfuzz.fuzz import ratio

from spanlock.formats.corpus.notes import Notes
from spanlock.formats.corpus.sentences import Sentence

_SENTENCES_TO_JUDGE = 1_000
_NEARLY_ALL = 0.8
_LONGEST = 600  # Characters of an instruction.

_ID = re.compile(r"(\S*\d\S*)\s+(?=\S)")
_OWN_INSTRUCTION = re.compile(rf"[^:]{{2,{_LONGEST}}}:(?![\d/])\s*")
_TASK = re.compile(r"(?:please )?(?:correct|fix|proofread|rewrite|edit|gec|grammar)\b", re.I)
_QUOTED = re.compile(r'["“]\s*(.+?)\s*["”]', re.DOTALL)
_WORD_END = re.compile(r"(?<=\S)(?=\s)|(?<=[:：>\]])")
_WORD_START = re.compile(r"(?<=\s)(?=\S)|(?=[<\[])")
_TAG = re.compile(r"<(/?)([A-Za-z_]+)\d*(?: [^<>]*)?>")
_ERROR_TAGS = {"e", "err", "error", "c", "cor", "corr", "correction", "ns"}

_Step = Callable[[Sentence], Sentence]
_Pairs = Sequence[tuple[str, str]]


def unwrap(sentences: Iterable[Sentence], notes: Notes) -> Iterator[Sentence]:
    """The `sentences` without their wrappers. `notes` counts those that had one."""
    sentences = iter(sentences)
    sample = list(islice(sentences, _SENTENCES_TO_JUDGE))
    steps = list(_steps(sample))
    for sentence in chain(sample, sentences):
        for code, step in steps:
            if (bare := step(sentence)) != sentence:
                notes.add(code, sentence.line)
            sentence = bare
        yield sentence


def _steps(sample: list[Sentence]) -> Iterator[tuple[str, _Step]]:
    """From the outside in, as each wrapper may hide the next."""
    for code, find in (
        ("error_tags", _find_tags),
        ("id_prefix", _find_ids),
        ("instruction", _find_instructions),
        ("wrapper", _find_ending),
        ("wrapper", _find_quotes),
        ("wrapper", lambda pairs: _find_opening(_swapped(pairs))),
        ("wrapper", lambda pairs: _find_ending(_swapped(pairs))),
    ):
        pairs = [(it.source, it.target) for it in sample if it.source and it.target]
        if pairs and (step := find(pairs)):
            sample = list(map(step, sample))
            yield code, step


def _swapped(pairs: _Pairs) -> _Pairs:
    return [(target, source) for source, target in pairs]


def on_both_sides(change: Callable[[str], str], sentence: Sentence) -> Sentence:
    """`sentence` with `change` made to its source and to all its corrections."""
    return replace(
        sentence,
        source=change(sentence.source),
        target=change(sentence.target),
        other_targets=tuple(map(change, sentence.other_targets)),
        references=tuple(map(change, sentence.references)),
    )


def _gain(pairs: _Pairs, strip: Callable[[str], str]) -> int:
    """How well it serves to `strip` the first of each pair, by how much closer the sides come.

    It is 0 unless nearly all change, and most second sides have nothing in place of what goes.
    """
    changed = [(text, bare, other) for text, other in pairs if (bare := strip(text)) != text]
    if len(changed) < _NEARLY_ALL * len(pairs):
        return 0
    total = extra = 0
    for text, bare, other in changed:
        gain = Levenshtein.distance(text, other) - Levenshtein.distance(bare, other)
        removed = len(text) - len(bare)
        total += 2 * gain - removed
        # Some letters of what goes will match a correction's by chance.
        extra += gain >= removed * (0.5 if _TASK.match(text) else 0.7)
    return max(total, 1) if 2 * extra > len(changed) else 0


def _are_several(pairs: _Pairs) -> bool:
    return len({text for text, _ in pairs}) > 1


def _middle(texts: Sequence[str]) -> str:
    """In sorted order, the middle text has any opening that most of them share."""
    return sorted(texts)[len(texts) // 2]


def _best(pairs: _Pairs, strips: Iterable[Callable[[str], str]]) -> _Step | None:
    gains = {strip: gain for strip in strips if (gain := _gain(pairs, strip))}
    return partial(on_both_sides, max(gains, key=gains.__getitem__)) if gains else None


def _find_opening(pairs: _Pairs) -> _Step | None:
    """The same instruction or label: it ends in a colon or a bracket, or it names the task."""

    def without(opening: str, text: str) -> str:
        return text.removeprefix(opening).lstrip()

    text = _middle([text for text, _ in pairs])
    is_task = bool(_TASK.match(text))
    openings = [text[: end.start()] for end in _WORD_END.finditer(text, 0, _LONGEST)]
    closed = [opening for opening in openings if opening.endswith((":", "：", ">", "]"))]
    if not (is_task or _are_several(pairs)):
        return None
    step = _best(pairs, (partial(without, it) for it in closed))
    if not step and is_task and _are_several(pairs):
        step = _best(pairs, (partial(without, it) for it in openings))
    return step


def _find_ending(pairs: _Pairs) -> _Step | None:
    """The same label or model's token after the text: `Correction:`, `</s>`."""

    def without(ending: str, text: str) -> str:
        return text.removesuffix(ending).rstrip()

    text = _middle([text[::-1] for text, _ in pairs])[::-1][-_LONGEST:]
    if not _are_several(pairs) or not text.endswith((":", "：", ">", "]")):
        return None
    endings = (text[start.start() :] for start in _WORD_START.finditer(text))
    return _best(pairs, (partial(without, it) for it in endings if any(map(str.isalpha, it))))


def _find_instructions(pairs: _Pairs) -> _Step | None:
    """An instruction may be worded anew each time. Then only its colon tells where it ends."""

    def without(text: str) -> str:
        return text[found.end() :] if (found := _OWN_INSTRUCTION.match(text)) else text

    def step(sentence: Sentence) -> Sentence:
        if shared and (unwrapped := shared(sentence)) != sentence:
            return unwrapped
        source, bare = sentence.source, without(sentence.source)
        length = len(source) - len(bare)
        is_text = ratio(source[:length], sentence.target[:length]) >= 80
        return sentence if is_text else replace(sentence, source=bare)

    shared = _find_opening(pairs)
    return step if _are_several(pairs) and _gain(pairs, without) else shared


def _find_quotes(pairs: _Pairs) -> _Step | None:
    """Quotation marks around each source, as a prompt sets them."""

    def without(text: str) -> str:
        return found[1] if (found := _QUOTED.fullmatch(text)) else text

    is_wrapped = _are_several(pairs) and _gain(pairs, without)
    return (lambda it: replace(it, source=without(it.source))) if is_wrapped else None


def _find_ids(pairs: _Pairs) -> _Step | None:
    """A first word with a digit that the targets lack, or that all have as a kind of number."""

    def without(text: str) -> str:
        return text[found.end() :] if (found := _ID.match(text)) else text

    def step(sentence: Sentence) -> Sentence:
        found = _ID.match(sentence.source)
        if not found or (not on_both and sentence.target.startswith(found[0])):
            return sentence
        bare = on_both_sides(lambda text: text.removeprefix(found[0]), sentence)
        return replace(bare, id=sentence.id or found[1].strip("()[].:"))

    ids = {found[1] for source, _ in pairs if (found := _ID.match(source))}
    on_both = (
        len(ids) == len(pairs) > 2
        and len({re.sub(r"[^\W_]+", "x", id) for id in ids}) == 1
        and (not all(map(str.isdecimal, ids)) or bool(ids & {"0", "1"}))
        # “2 dogs” and “3rd place” go on in lower case.
        and sum(not without(target)[0].islower() for _, target in pairs) >= _NEARLY_ALL * len(ids)
        and all(source.split()[0] == target.split()[0] for source, target in pairs)
    )
    return step if on_both or (len(ids) > 1 and _gain(pairs, without)) else None


def _find_tags(pairs: _Pairs) -> _Step | None:
    """Tags that are named for errors, or that one side has in most pairs and the other never."""
    ours, theirs = (
        Counter(name for text in side for name in _enclosing(text))
        for side in zip(*pairs, strict=True)
    )
    changed = sum(source != target for source, target in pairs)
    names = {
        name
        for name, count in (ours + theirs).items()
        if name in _ERROR_TAGS or (not (ours[name] and theirs[name]) and 2 * count > changed > 1)
    }

    def without(text: str) -> str:
        bare = _TAG.sub(lambda tag: "" if tag[2].lower() in names else tag[0], text)
        return re.sub(" +", " ", bare).strip()

    return partial(on_both_sides, without) if names else None


def _enclosing(text: str) -> set[str]:
    """The names of the tags that `text` both opens and closes."""
    tags = {(slash, name.lower()) for slash, name in _TAG.findall(text)}
    return {name for slash, name in tags if slash and ("", name) in tags}
