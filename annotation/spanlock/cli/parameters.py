"""Checks of options that several commands take."""

import json
import math

import click


def finite(ctx: click.Context, param: click.Parameter, value: float | None) -> float | None:
    """Click's floats take `nan` and `inf`, which no option means."""
    if value is not None and not math.isfinite(value):
        raise click.BadParameter("give a finite number.")
    return value


def json_object(ctx: click.Context, param: click.Parameter, value: str | None) -> object:
    try:
        if value is None or isinstance(parsed := json.loads(value), dict):
            # Python reads NaN and Infinity, which no request can carry.
            return value and json.loads(json.dumps(parsed, allow_nan=False))
    except ValueError:
        pass
    raise click.BadParameter("""Give a JSON object, such as '{"seed": 1}'.""")
