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

_ID = re.compile(r"([^\s|]*\d[^\s|]*)(?:\s+|\|)(?=\S)")
_OWN_INSTRUCTION = re.compile(rf"[^:]{{2,{_LONGEST}}}:(?![\d/])\s*")
# It opens as an order, unlike “Correct me if I am wrong”, or it says what to correct.
TASK = re.compile(
    r"(?:please )?(?:correct|fix|proofread|rewrite|edit|gec|grammar)\b(?! (?:me|us)\b)"
    r"|.{0,200}?(?:\b(?:correct|fix|proofread)\b|改正|纠正|修改)"
    r".{0,30}?(?:\b(?:gramma|sentence|text|error|mistake)|句|错)",
    re.IGNORECASE | re.DOTALL,
)
# Around the text of one side: quotation marks, the separators of fine-tuning, a model's comment.
_FRAMES = (
    r"(.+?)\s+(?:#{3,}|->)",
    r"(.+?)\s+END",
    r"(.+?)\s+(?:Explanation|Reason|Changes):.*",
    r'["“]\s*(.+?)\s*["”]',
)
_MARKS = (r"\*\*([^*]*)\*\*", r"\[+([^][]*)\]+", r"\{+([^{}]*)\}+")  # Around an error.
_THOUGHT = re.compile(r"\A<(think|thinking)>.*?</\1>\s*", re.DOTALL)
_WORD_END = re.compile(r"(?<=\S)(?=\s)|(?<=[:：>\]。？])")
_WORD_START = re.compile(r"(?<=\s)(?=\S)|(?=[<\[])")
_TAG = re.compile(r"[<\[](/?)([A-Za-z_-]+)\d*(?:(?: [^<>]*)?>|\])")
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
    if sample and not any(it.has_target for it in sample):
        if step := _find_task([(it.source, "") for it in sample]):
            yield "instruction", step
        return
    finders: list[tuple[str, Callable[[_Pairs], _Step | None]]] = [
        ("wrapper", _find_thoughts),
        ("error_tags", _find_tags),
        ("id_prefix", _find_ids),
        ("instruction", _find_instructions),
        ("wrapper", _find_ending),
        ("wrapper", lambda pairs: _find_opening(_swapped(pairs))),
        ("wrapper", lambda pairs: _find_ending(_swapped(pairs))),
        *(("wrapper", partial(_find_frame, re.compile(frame, re.DOTALL))) for frame in _FRAMES),
        *(("error_tags", partial(_find_marks, re.compile(mark))) for mark in _MARKS),
    ]
    for code, find in finders:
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
        extra += gain >= removed * (0.5 if TASK.match(text) else 0.7)
    return max(total, 1) if 2 * extra > len(changed) else 0


def _are_several(pairs: _Pairs) -> bool:
    return len({text for text, _ in pairs}) > 1


def _middle(texts: Sequence[str]) -> str:
    """In sorted order, the middle text has any opening that most of them share."""
    return sorted(texts)[len(texts) // 2]


def _best(pairs: _Pairs, strips: Iterable[Callable[[str], str]]) -> _Step | None:
    gains = {strip: gain for strip in strips if (gain := _gain(pairs, strip))}
    return partial(on_both_sides, max(gains, key=gains.__getitem__)) if gains else None


def _openings(pairs: _Pairs) -> list[str]:
    """Those that most sources may share, from the shortest."""
    text = _middle([text for text, _ in pairs])
    return [text[: end.start()] for end in _WORD_END.finditer(text, 0, _LONGEST)]


def _without(opening: str, text: str) -> str:
    return text.removeprefix(opening).lstrip()


def _find_opening(pairs: _Pairs) -> _Step | None:
    """The same instruction or label: it ends in a colon or a bracket, or it names the task."""
    if not _are_several(pairs):
        return None
    openings = _openings(pairs)
    closed = (partial(_without, it) for it in openings if it.endswith((":", "：", ">", "]")))
    task = TASK.match(_middle([text for text, _ in pairs]))
    tasks = (partial(_without, it) for it in openings if task and len(it) >= task.end())
    return _best(pairs, closed) or _best(pairs, tasks)


def _find_task(pairs: _Pairs) -> _Step | None:
    """An opening that names the task and ends in a colon, whatever else opens the targets."""
    task = next((it for it in _openings(pairs) if it.endswith((":", "："))), "")
    lone = sum(it.startswith(task) and ratio(task, other[: len(task)]) < 80 for it, other in pairs)
    is_found = TASK.match(task) and lone >= _NEARLY_ALL * len(pairs)
    return partial(on_both_sides, partial(_without, task)) if is_found else None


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

    shared = _find_opening(pairs) or _find_task(pairs)
    return step if _are_several(pairs) and _gain(pairs, without) else shared


def _find_frame(frame: re.Pattern[str], pairs: _Pairs) -> _Step | None:
    """A `frame` around nearly every text of one side, and few of the other."""

    def without(text: str) -> str:
        return found[1] if (found := frame.fullmatch(text)) else text

    ours, theirs = (sum(without(it) != it for it in side) for side in zip(*pairs, strict=True))
    is_found = max(ours, theirs) >= _NEARLY_ALL * len(pairs) and 2 * min(ours, theirs) < len(pairs)
    if not (is_found and _are_several(pairs)):
        return None
    if ours > theirs:
        return lambda it: replace(it, source=without(it.source))
    return lambda it: replace(on_both_sides(without, it), source=it.source)


def _find_thoughts(pairs: _Pairs) -> _Step | None:
    """What a model thought before it answered."""
    is_found = any(_THOUGHT.match(target) for _, target in pairs)
    return partial(on_both_sides, partial(_THOUGHT.sub, "")) if is_found else None


def _find_marks(mark: re.Pattern[str], pairs: _Pairs) -> _Step | None:
    """A `mark` around words that one side has in most changed pairs, and the other never."""
    ours, theirs = (sum(bool(mark.search(it)) for it in side) for side in zip(*pairs, strict=True))
    changed = sum(source != target for source, target in pairs)
    if (ours and theirs) or not 2 * (ours + theirs) > changed > 1:
        return None
    return partial(on_both_sides, lambda text: re.sub(" +", " ", mark.sub(r"\1", text)).strip())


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
        and all(target.startswith(source.removesuffix(without(source))) for source, target in pairs)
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
