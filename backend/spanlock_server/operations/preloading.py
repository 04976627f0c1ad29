"""Load before a fork what the children need, so that they share one copy of it."""

import gc
from importlib import import_module

from django.conf import settings

from spanlock import checks
from spanlock.edits import Edit
from spanlock.extraction import do_without_torch


def load_pages_and_checks() -> None:
    """The views, spaCy and the dictionaries. A request that loaded them would stall all others."""
    import_module(settings.ROOT_URLCONF)
    do_without_torch()
    # A verb and a misspelling, which together need every dictionary.
    checks.warnings(("It", "rains", "."), (), [[Edit(1, 2, "snows")], [Edit(1, 2, "snwos")]])
    gc.collect()
    gc.freeze()  # Else each child's collector writes to every shared object, and so copies it.
