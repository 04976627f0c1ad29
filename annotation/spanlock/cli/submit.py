"""`spanlock submit`: upload predictions to a server, and wait for their score."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import click

from spanlock.cli.progress import progress_bar
from spanlock.remote.client import Client, ServerError, Submission
from spanlock.remote.connections import printable

FIGURES = {
    "F0.5, original": "original",
    "F0.5, upper bound": "upper",
    "F0.5, lower bound": "lower",
    "ΔF0.5": "delta_f",
    "CRS": "crs",
    "P-CRS": "p_crs",
    "Strict CRS": "strict_crs",
    "Strict P-CRS": "strict_p_crs",
    "Active P-CRS": "active_p_crs",
}


@click.command()
@click.argument("predictions", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--server",
    required=True,
    envvar="SPANLOCK_SERVER",
    show_envvar=True,
    metavar="URL",
    help="The Spanlock server.",
)
@click.option(
    "--token",
    required=True,
    envvar="SPANLOCK_TOKEN",
    show_envvar=True,
    help="Your API token. Prefer the variable: other users can see a command line.",
)
@click.option("--release", required=True, metavar="ID", help="The release that was predicted.")
@click.option("--name", help="The entry's name.  [default: the file's]")
@click.option("--family", help="The kind of system, such as seq2seq.")
@click.option("--description", help="What the system is, and how it was run.")
@click.option("--link", metavar="URL", help="A paper or a repository.")
@click.option("--column", help="The column or key that holds the predictions.")
@click.option(
    "--publish/--private",
    default=None,
    help="Show the entry to others, or not.  [default: as the server decides]",
)
@click.option("--wait/--no-wait", default=True, help="Wait for the score.  [default: wait]")
@click.option("--json", "as_json", is_flag=True, help="Print the server's answer as JSON.")
def command(
    predictions: Path,
    server: str,
    token: str,
    release: str,
    name: str | None,
    publish: bool | None,
    wait: bool,
    as_json: bool,
    **details: str | None,
) -> None:
    """Upload PREDICTIONS to a server, wait until they are scored, and print the result."""
    fields = {"name": name or predictions.stem}
    fields |= {field: value for field, value in details.items() if value is not None}
    if publish is not None:
        fields["is_published"] = json.dumps(publish)
    client = Client(server, token)
    submission = client.submit(release, predictions, fields)
    click.echo(f"Uploaded as submission {printable(submission.id)}: {_url(submission)}", err=True)
    if wait:
        submission = _wait(client, submission)
    if as_json:
        click.echo(json.dumps(submission.data, indent=2))
    if submission.is_finished and submission.state != "done":
        reason = submission.data.get("error") or "The server gave no reason."
        raise ServerError(printable(f"Not scored ({submission.state}): {reason}"))
    if not as_json:
        scores = submission.data.get("scores") or {}
        for warning in scores.get("warnings", ()):
            click.echo(f"Warning: {printable(warning)}", err=True)
        if why := submission.data.get("why_no_scores"):
            click.echo(printable(why), err=True)
        click.echo("\n".join([*_figures(scores), _url(submission)]))


def _wait(client: Client, submission: Submission) -> Submission:
    with progress_bar("Scoring") as advance:

        def watch(current: Submission) -> None:
            progress = current.data.get("progress") or {}
            advance(progress.get("done") or 0, progress.get("total") or None)

        try:
            return client.wait(submission, watch)
        except (ServerError, KeyboardInterrupt):
            click.echo(f"The upload stands. Its score will be at {_url(submission)}", err=True)
            raise


def _url(submission: Submission) -> str:
    return printable(str(submission.data.get("url", "")))


def _figures(scores: Mapping[str, Any]) -> Iterator[str]:
    if split := scores.get("split"):
        yield f"{'Split':<18}{printable(split):>7}"
    for label, key in FIGURES.items():
        figure = scores.get(key)
        if isinstance(figure, dict):
            figure = figure.get("f")
        if isinstance(figure, int | float):
            yield f"{label:<18}{figure:>7.2f}"
    if isinstance(count := scores.get("active_variants"), int):
        yield f"{'Active variants':<18}{count:>7,}"
    for cause, count in (scores.get("causes") or {}).items():
        yield f"{printable(cause):<18}{count:>7,}"
