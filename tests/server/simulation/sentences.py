"""Model-written sentences. A case is known by its adjective, and a variant also by its noun."""

import re
from itertools import cycle

from spanlock.cases import Pair
from tests.server.lab import PAIR

ADJECTIVES = "old new young kind best tall shy rich busy clever quiet funny"
NOUNS = """
teacher cousin neighbour uncle aunt tutor coach boss sister father mother nephew niece partner
doctor nurse student driver guide lawyer manager assistant colleague classmate daughter son wife
grandfather grandmother professor trainer guest customer client visitor helper secretary agent
dentist farmer painter singer dancer writer editor baker pilot sailor soldier officer servant
companion mentor pupil roommate landlord tenant rival captain gardener plumber tailor butler
"""
PAIRS = [
    Pair(*(it.replace("old", word) for it in (PAIR.source, PAIR.target)))
    for word in ADJECTIVES.split()
]


def words(sentence):
    """The adjective and the noun of the last sentence of ours in this text."""
    return re.findall(r"with his (\w+) (\w+)", sentence)[-1]


def fresh_nouns():
    return {adjective: cycle(NOUNS.split()) for adjective in ADJECTIVES.split()}
