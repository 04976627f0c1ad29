"""Filters for the pages of an import."""

from django import template

from spanlock_server.importing.recipes import for_forms

register = template.Library()
register.filter(for_forms)
