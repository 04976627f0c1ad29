"""The commands of the manual that a test cannot run, and what is checked in their place."""

import re
import subprocess
import sys
import tomllib
from importlib import import_module
from pathlib import Path

import yaml
from django.core.management import get_commands, load_command_class

from tests.manual.pages import ROOT
from tests.services.programs import need


def run_script(*arguments):
    words = [word for word in arguments[:1] if not word.startswith("-")]
    assert all(f"\n  {word})" in (ROOT / "run").read_text() for word in words)


def virtual_environment(folder):
    Path(folder, "bin").mkdir(parents=True)
    Path(folder, "bin", "activate").touch()


def extras_exist(clone):
    found = re.fullmatch(r"(?:\.|/path/to/your/clone)(?:\[(.+)])?", clone)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert found, "Spanlock is installed from a clone"
    assert set(re.findall(r"\w+", found[1] or "")) <= set(project["optional-dependencies"])


def server_command(name, *arguments):
    command = load_command_class(get_commands()[name], name)
    command.create_parser("spanlock-server", name).parse_args(arguments)


def compose_command(name, *arguments):
    if "spanlock-server" in arguments:
        start = arguments.index("spanlock-server")
        server_command(*arguments[start + 1 :])
        arguments = arguments[:start]
    usage = subprocess.check_output([need("docker-compose"), name, "--help"], text=True)
    options = re.findall(r"(?<= )--?[\w-]+", usage)
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    assert f"compose {name} " in usage
    assert {word.partition("=")[0] for word in arguments} <= {*options, *services}


def benchmark(module, *arguments):
    import_module(f"benchmarks.{module}").main.make_context(module, list(arguments))


# How a command starts: why it is not run, and what checks the rest of its words.
NOT_RUN = {
    "./run": ("It installs, and CI itself is `./run test`", run_script),
    "python3 -m venv": ("It installs", virtual_environment),
    "pip install": ("It installs. tests/packaging does that", extras_exist),
    "git pull": ("It downloads", lambda: None),
    "spanlock-server load_robustgec": (
        "It downloads. tests/server/releases has a stand-in for that",
        lambda *arguments: server_command("load_robustgec", *arguments),
    ),
    "docker compose": ("It needs Docker. tests/operations runs its services", compose_command),
    "python -m benchmarks.": ("It takes up to hours, and needs real corpora", benchmark),
}


def shell_functions():
    """Bash that hands these commands to `main`, through the program `not-run`."""
    functions = []
    for program in dict.fromkeys(start.split()[0] for start in NOT_RUN):
        starts = "|".join(f"'{start}'*" for start in NOT_RUN if start.split()[0] == program)
        functions.append(
            f'function {program} {{ case "{program} $*" in {starts}) not-run {program} "$@";;'
            f' *) command {program} "$@";; esac; }}\n'
        )
    return "".join(functions)


def main():
    command = "\0".join(sys.argv[1:])
    for start, (_, check) in NOT_RUN.items():
        if command.startswith(start.replace(" ", "\0")):
            check(*filter(None, command[len(start) :].split("\0")))


if __name__ == "__main__":
    main()
