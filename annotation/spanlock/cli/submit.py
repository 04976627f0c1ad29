"""`spanlock submit`: upload predictions to a server, and wait for their score."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import click

from spanlock.cli.help_pages import GroupedCommand, Heading
from spanlock.cli.progress import progress_bar
from spanlock.cli.scoring_options import json_option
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


@click.command(
    "submit",
    cls=GroupedCommand,
    epilog="spanlock submit predictions.txt --server http://localhost:8000 --release 1",
)
@click.argument("predictions", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@Heading.SERVER.option(
    "--server",
    required=True,
    envvar="SPANLOCK_SERVER",
    show_envvar=True,
    metavar="URL",
    help="Upload to the Spanlock server at this address.",
)
@Heading.SERVER.option(
    "--token",
    required=True,
    envvar="SPANLOCK_TOKEN",
    show_envvar=True,
    metavar="TOKEN",
    help="Sign in with this API token. The environment variable is safer, because other users of a"
    " machine can see a command line.",
)
@Heading.SERVER.option(
    "--release",
    required=True,
    metavar="ID",
    help="Score against the release that has this id on the server.",
)
@Heading.SUBMISSION.option(
    "--name", help="Show this name on the leaderboard.  [default: the file's name]"
)
@Heading.SUBMISSION.option("--family", help="Say what kind of system it is, such as seq2seq.")
@Heading.SUBMISSION.option("--description", help="Say what the system is, and how you ran it.")
@Heading.SUBMISSION.option(
    "--link", metavar="URL", help="Link to the system's paper or repository."
)
@Heading.SUBMISSION.option(
    "--column",
    metavar="NAME",
    help="Read the predictions from this column or JSON key.  [default: detected]",
)
@Heading.SUBMISSION.option(
    "--publish/--private",
    default=None,
    help="Show the submission to others, or keep it private.  [default: as the server decides]",
)
@Heading.OUTPUT.option(
    "--wait/--no-wait",
    default=True,
    help="Wait for the score, or end after the upload.  [default: wait]",
)
@json_option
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
    """Upload PREDICTIONS to a server, wait until they are scored, and print the result.

    Make an API token on the server first, and put it in the variable SPANLOCK_TOKEN.
    """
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
            click.echo(f"The upload is complete. Its score will be at {_url(submission)}", err=True)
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
