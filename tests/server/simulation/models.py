"""The project's models, behind one endpoint on loopback that keeps its own books."""

import threading
from collections import Counter
from dataclasses import dataclass, field

from spanlock_server.assistance.models import AssistantAnswer
from spanlock_server.workflow.models import Draft, Variant
from tests.server.simulation.sentences import words

IN_FLIGHT = 4
PROSE = (
    "As a helpful assistant, I would first like to say a few words about the history of grammar."
)
PROMPTS = {"writer": "Rewrite: {target}", "reviewer": "Judge: {variant_source}", "target": ""}
# Real seconds after which a call that should have been dropped is given up.
HANGS_FOR = 20


@dataclass
class Model:
    """`sound` counts its good answers, by what they are about. `cuts` counts interrupted jobs."""

    role: str
    nouns: dict
    id: int = 0
    mood: str = "sound"
    sound_for: int = 0  # Calls, before the mood takes hold.
    cuts: int = 0
    sound: Counter = field(default_factory=Counter)
    used: set = field(default_factory=set)
    was_left_hanging: bool = False
    is_attended: bool = False  # The world has gone on during this hang.
    lock: threading.Lock = field(default_factory=threading.Lock)
    is_hanging: threading.Event = field(default_factory=threading.Event)
    wakes: threading.Event = field(default_factory=threading.Event)

    def answer(self, question):
        with self.lock:
            is_hanging, wakes = self.is_hanging, self.wakes
            self.sound_for -= 1
            mood = self.mood if self.sound_for < 0 else "sound"
        if mood == "fails":
            return 402, {"error": {"message": "No credit."}}, {}
        if mood == "hangs":
            is_hanging.set()
            if not wakes.wait(HANGS_FOR):
                self.was_left_hanging = True
        with self.lock:
            text = PROSE if mood == "talks nonsense" else self.reply(question)
        return 200, {"choices": [{"message": {"content": text}, "finish_reason": "stop"}]}, {}

    def reply(self, question):
        is_ours = "with his" in question  # A newly named model is tried on another sentence.
        if self.role == "writer" and is_ours:
            noun = next(self.nouns[words(question)[0]])
            question = question.removeprefix("Rewrite: ").replace("friend", noun)
            self.sound[words(question)] += 1
        elif is_ours:
            self.sound[question] += 1
        if self.role == "reviewer":
            correct = "no" if "uncle" in question else "yes"
            return f"Correct: {correct}\nFaithful: yes\nReason: So."
        return question.replace(" go ", " goes ")

    def wake(self):
        """End a hang, and be ready for the next."""
        self.wakes.set()
        self.is_hanging, self.wakes = threading.Event(), threading.Event()

    def shelve(self):
        """The admin gives up the batch under way, and with it what was stored for that batch."""
        texts = AssistantAnswer.objects.filter(assistant=self.id).values_list("text", flat=True)
        self.used |= {words(text) for text in texts if "with his" in text}

    def count_drafts(self):
        """A draft may have become a variant at once."""
        for table in (Draft, Variant):
            rows = table.objects.values_list("case__original__source", "edits")
            self.used |= {(words(source)[0], edits[0]["text"]) for source, edits in rows}

    def wasted(self):
        """The good answers that were bought again or, of a writer, never became a draft."""
        if self.role != "writer":
            return self.sound - Counter(self.sound.keys())
        self.shelve()
        return self.sound - Counter(self.used)
