"""`release|split_sizes`, for the pages that offer a release's inputs or show its figures."""

from django import template

from spanlock_server.evaluation import splits

register = template.Library()
register.filter("split_sizes", splits.sizes)
