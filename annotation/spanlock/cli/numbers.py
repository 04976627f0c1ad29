"""Click's floats take `nan` and `inf`, which no option means."""

import math

import click


def finite(ctx: click.Context, param: click.Parameter, value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise click.BadParameter("give a finite number.")
    return value
