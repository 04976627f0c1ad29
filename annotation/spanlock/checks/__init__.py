"""The checks on a variant. Refusals stop it; warnings are doubts for people to settle."""

from spanlock.checks.registry import CHECKS, Check, Finding, Level
from spanlock.checks.rules import Limits, edits_differ, refusals

__all__ = ["CHECKS", "Check", "Finding", "Level", "Limits", "edits_differ", "refusals"]
