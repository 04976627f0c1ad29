"""Systems of known behaviour, for the operator to name. They know the lab's model-written pair."""

import json
from itertools import cycle

from tests.server.lab import NOUNS

nouns = cycle([*NOUNS, "sister", "father", "mother", "nephew", "niece", "partner"])


class Scribe:
    def correct(self, sentences):
        return [it.replace("friend", next(nouns)) if "friend" in it else it for it in sentences]


class Judge:
    """Rejects dogs, has no answer for cats, and passes all else, planted faults too."""

    def correct(self, questions):
        variants = (json.loads(question)["variant_source"] for question in questions)
        return [
            "Hm." if "cat" in it else f"Correct: {'dog' not in it}, Faithful: yes, Reason: Dogs."
            for it in variants
        ]


class Fussy:
    def correct(self, sentences):
        return [it if "uncle" in it else it.replace(" go ", " goes ") for it in sentences]


NAMED = {name.lower(): f"python:{__name__}:{name}" for name in ("Scribe", "Judge", "Fussy")}
