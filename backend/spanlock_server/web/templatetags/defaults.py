"""Shows a project's default texts in the page's language."""

from django import template

from spanlock_server.projects import defaults

register = template.Library()
register.filter("translated_default", defaults.translated)
