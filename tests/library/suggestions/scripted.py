"""A stand-in for a masked language model."""

from spanlock.suggestions.guesses import Guess


class Scripted:
    """Guesses these words everywhere, best first. The `jarring` one moves its neighbours."""

    def __init__(self, guesses, jarring=""):
        self.guesses, self.jarring, self.seen = guesses.split(), jarring, []

    def guess(self, sentence, spans, language):
        self.seen += [(" ".join(sentence), sentence[it.start : it.end]) for it in spans]
        return [[Guess(word, -at / 10) for at, word in enumerate(self.guesses)] for _ in spans]

    def shifts(self, sentence, edits, language):
        return [float(edit.text == self.jarring) for edit in edits]
