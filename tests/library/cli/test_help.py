"""Every command explains itself, and a name means the same in all of them."""

import shlex
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from spanlock.cli.main import COMMANDS, main


def options(name):
    return [it for it in main.get_command(None, name).params if isinstance(it, click.Option)]


def help_page(*words):
    return CliRunner().invoke(main, [*words, "--help"], terminal_width=80).stdout


def meaning(option):
    """What the option takes, its default and its opposite."""
    info = option.to_info_dict()
    takes = "nothing" if option.is_flag else option.type.name.removesuffix(" range")
    if isinstance(option.type, click.Path):
        takes = "path"
    choices = tuple(info["type"].get("choices", ()))
    default = info["default"] if info["default"] not in (False, None) else None
    return takes, choices, option.multiple, default, tuple(option.secondary_opts)


def test_a_name_has_one_type_and_one_default():
    found = defaultdict(lambda: defaultdict(set))
    for name in COMMANDS:
        for option in options(name):
            for flag in (*option.opts, *option.secondary_opts):
                found[flag][meaning(option)].add(name)
    differing = {
        flag: sorted(sorted(names) for names in meanings.values())
        for flag, meanings in found.items()
        if len(meanings) > 1
    }
    # None of these can give a wrong result, and changing one would break a user's commands.
    assert differing == {
        # 1 for intervals, and 0 elsewhere. Another default would change stored results.
        "--seed": [["compare", "report", "score"], ["convert", "perturb", "probe", "train"]],
        # Each refuses the other's values, as a test below shows.
        "--size": [["compare", "report", "score"], ["convert"]],
        # Variants per case. An audit expects no number unless it is told one.
        "--variants": [["audit"], ["perturb", "probe"]],
        # Predictions can go to standard output.
        "-o": [["audit", "perturb", "report", "train"], ["predict"]],
        "--output": [["audit", "perturb", "report", "train"], ["predict"]],
    }


def test_a_name_is_explained_in_one_way():
    """Two meanings can share a type, so other words for a name must be looked at and listed."""
    texts = defaultdict(set)
    for name in COMMANDS:
        for option in options(name):
            texts[option.opts[-1]].add(option.help.partition("  [default")[0])
    assert {flag: len(said) for flag, said in texts.items() if len(said) > 1} == {
        "--device": 2,
        "--html": 2,
        "--keep-bias": 2,
        "--model": 2,
        "--output": 5,
        "--prompt": 3,
        "--raw": 2,
        "--seed": 4,
        "--size": 2,
        "--tokenize": 2,
        "--variants": 2,
    }


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("convert a b.csv --raw", "--raw-input"),
        ("score a a --tokenized", "--tokenized-input"),
        ("audit a --max-tokens 30", "--max-changed-tokens"),
        ("stats a --markdown a", "--markdown-tables"),
        ("perturb a -o b --balance", "--no-balance"),
        ("convert a b.csv --size single", "not a valid integer"),
        ("score a a --size 500", "is not one of"),
    ],
)
def test_another_commands_meaning_is_refused(line, said, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a").touch()
    result = CliRunner().invoke(main, line.split())
    assert result.exit_code == 2
    assert said in result.stderr


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_has_a_heading_and_a_sentence(name):
    page = help_page(name)
    assert max(map(len, page.splitlines())) <= 80
    for option in options(name):
        assert option.heading
        assert option.opts[-1] in page
        sentence = option.help.partition("  [default")[0]
        assert sentence[0].isupper(), option.name
        assert sentence.endswith("."), option.name
        assert len(sentence.split()) >= 5, option.name


@pytest.mark.parametrize("name", COMMANDS)
def test_help_ends_with_an_example_that_the_command_accepts(name, tmp_path, monkeypatch):
    *_, heading, example = help_page(name).splitlines()
    words = shlex.split(example.partition(" > ")[0])
    assert (heading, *words[:2]) == ("Example:", "spanlock", name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SPANLOCK_TOKEN", "token")
    for word in words:
        if word.endswith((".txt", ".jsonl", ".m2")):
            Path(word).touch()
    main.get_command(None, name).make_context(name, words[2:])


def test_the_first_page_gives_the_order_of_work_and_names_the_server():
    page = help_page()
    places = [page.index(f"\n  {name} ") for name in ("perturb", "predict", "score", "report")]
    assert places == sorted(places)
    assert "spanlock-server" in page


def test_no_help_page_imports_a_model():
    code = "import sys; from spanlock.cli.main import COMMANDS, main;"
    code += "[main([name, '--help'], standalone_mode=False) for name in COMMANDS];"
    code += "print({'errant', 'spacy', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("\nset()\n")
