"""SQL that is built and planned once, for the routes that every annotator and reviewer calls.

Building a query costs the ORM, and planning it the database, several times what running it does.
Anywhere else, that is not worth a thought: use plain querysets and `save`.
"""

from spanlock_server.compiling.reads import Compiled
from spanlock_server.compiling.writes import insert, update

__all__ = ["Compiled", "insert", "update"]
