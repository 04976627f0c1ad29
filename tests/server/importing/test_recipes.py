"""The page, the API and both commands offer the options that the library declares."""

import pytest
from django.core.management import load_command_class

from spanlock.cli import convert
from spanlock.formats.corpus.sampling import Selection
from spanlock.formats.corpus.sentences import CorpusOptions
from spanlock_server.api.data.corpora import ImportOptionsSerializer
from spanlock_server.errors import RefusedError
from spanlock_server.importing.recipes import OPTIONS, Recipe

DEFAULTS = Recipe().to_json()
STORED = {
    "encoding": "Windows-1252",
    "delimiter": "\t",
    "quoted": False,
    "sheet": "Essays ",
    "header_line": 0,
    "format": "table",
    "language": "de",
    "source_column": "before",
    "target_columns": ["after", "again"],
    "id_column": "",
    "subset_column": "level",
    "annotator": 1,
    "tokenized": False,
    "empty_target": "leave-out",
    "skip_faulty": True,
    "min_tokens": 2,
    "max_tokens": 30,
    "min_errors": 1,
    "max_errors": 4,
    "error_types": ["VERB", "M"],
    "error_free_share": 0.25,
    "size": 100,
    "seed": 7,
    "balance": True,
    "variants": "drafts",
    "synthetic": True,
}


def by_import_corpus(words):
    command = load_command_class("spanlock_server.importing", "import_corpus")
    given = command.create_parser("", "").parse_args(["lab", "in.tsv", *words])
    return Recipe.from_json(vars(given)).to_json()


def by_convert(words):
    given = convert.command.make_context("convert", [__file__, "out.jsonl", *words]).params
    return Recipe(CorpusOptions.picked_from(given), Selection.picked_from(given)).to_json()


def test_a_stored_recipe_with_every_option_reads_back_unchanged():
    assert STORED.keys() == OPTIONS.keys()
    assert Recipe.from_json(STORED).to_json() == STORED


def test_the_api_takes_every_option():
    body = ImportOptionsSerializer(data=STORED)
    assert body.is_valid(), body.errors
    assert Recipe.from_json(body.validated_data).to_json() == STORED


@pytest.mark.parametrize("parse", [by_convert, by_import_corpus])
@pytest.mark.parametrize(
    ("line", "changes"),
    [
        ("", {}),
        (
            "--format m2 --quoted --tokenized-input",
            {"format": "m2", "quoted": True, "tokenized": True},
        ),
        (
            "--format json --unquoted --raw-input",
            {"format": "json", "quoted": False, "tokenized": False},
        ),
        ("--unquoted --delimiter tab", {"quoted": False, "delimiter": "\t"}),
        ("--target-column a --target-column b", {"target_columns": ["a", "b"]}),
        ("--error-type VERB --skip-faulty", {"error_types": ["VERB"], "skip_faulty": True}),
        ("--id-column= --source-column tab", {"id_column": "", "source_column": "tab"}),
        ("--header-line 0 --error-free-share 0", {"header_line": 0, "error_free_share": 0}),
    ],
)
def test_both_commands_read_a_flag_alike(parse, line, changes):
    assert parse(line.split()) == DEFAULTS | changes


@pytest.mark.parametrize(
    ("name", "value"),
    [("header_line", -1), ("seed", -1), ("size", 0), ("error_free_share", float("nan"))],
)
def test_a_value_out_of_bounds_is_refused_by_name(name, value):
    with pytest.raises(RefusedError) as refused:
        Recipe.from_json({name: value})
    assert refused.value.context == {"attr": name}
