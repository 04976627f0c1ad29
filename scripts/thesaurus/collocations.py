"""What a word goes with: its complements, its adjectives, and the other half of a set phrase."""

from collections import Counter, defaultdict

from likeness import Fit
from usage import Key
from vocabulary import Vocabulary
from wordnet import FILES

from spanlock.checks.lexicon import frequency, word_set
from spanlock.synthetic.rules.thesaurus import PLAIN

# Adjectives that count, point, judge or name a group of people, and so cannot simply be added.
NO_MODIFIERS = word_set("""
    ready real recent black white male female gay sexual dead present wrong right false good bad
    great common simple fine short quiet
""")
UNGRADED_MODIFIERS = word_set("new modern local specific actual potential")


def frames(words: Vocabulary, key: Key) -> list[str]:
    """Without those that are so rare that the parser may have erred."""
    counts = words.usage.frames[key]
    total = counts.total()
    least = max(0.08 * total, 1 if total < 8 else 2)
    found = [name for name, count in counts.most_common() if count >= least]
    if key[1] == "NOUN":
        return [it for it in found if it != PLAIN]
    return found or {"ADJ": ["attributive"], "ADV": [PLAIN]}.get(key[1], [])


def is_graded(words: Vocabulary, adjective: str) -> bool:
    before = words.usage.modifiers[adjective, "ADJ"]
    is_seen = any(before[it] for it in ("very", "extremely", "too", "so", "quite", "most"))
    return is_seen and adjective not in NO_MODIFIERS


def modifiers(words: Vocabulary, fit: Fit, key: Key) -> list[str]:
    """Adjectives that WordNet's texts put before a noun, and that the model expects there too."""
    noun, pos = key
    if pos != "NOUN" or frequency(noun) < 3.8:
        return []
    used = {
        it
        for it in words.usage.modifiers[key]
        if it in UNGRADED_MODIFIERS or is_graded(words, it)
        if words.is_usable((it, "ADJ")) and (f"{it} {noun}", "NOUN") not in words.wordnet.senses
    }
    return [it for it in fit.before(noun) if it in used][:3] if used else []


def partners(words: Vocabulary) -> dict[Key, list[str]]:
    """From WordNet's entries of two words, and from verbs with a usual object."""
    found: dict[Key, set[str]] = defaultdict(set)
    for phrase, _ in words.wordnet.senses:
        parts = [it for it in phrase.split() if it not in ("a", "the", "one's")]
        if len(parts) == 2 and all(it.isalpha() and frequency(it) >= 3.8 for it in parts):
            for word, other in (parts, parts[::-1]):
                for pos in FILES:
                    found[word, pos].add(other)
    totals: Counter[str] = Counter()
    for (_, noun), count in words.usage.objects.items():
        totals[noun] += count
    for (verb, noun), count in words.usage.objects.items():
        if count >= max(2, 0.12 * totals[noun]) and verb not in ("have", "be"):
            found[verb, "VERB"].add(noun)
            found[noun, "NOUN"].add(verb)
    return {key: sorted(found[key]) for key in words.keys}
