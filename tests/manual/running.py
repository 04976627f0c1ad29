"""Run the examples of a page in order, as a reader would: in one folder, shell and Python."""

import ast
import doctest
import io
import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path

from tests.manual.not_run import shell_functions
from tests.manual.pages import blocks

# `set -e` alone overlooks a failure before `&&`.
STRICT = "set -euo pipefail\ntrap '[ $? = 0 ] || exit' DEBUG\n"
# A comment that gives a value, and no explanation.
VALUE = re.compile(r"  # ((?:[\[({<'\"]|\w+\().*|-?\d[\d. ]*|True|False|None)$")


def agrees(documented, actual):
    """As in a doctest, `...` stands for any text."""
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    return doctest.OutputChecker().check_output(documented.strip(), actual.strip(), flags)


def check_output(block, printed):
    rest = "..." if block.lead.endswith("begins:") else ""
    assert agrees(block.text.strip() + rest, printed), f"{block} differs from:\n{printed}"


def is_written_first(name, text):
    """Whether an example makes this file before it uses it, so that it must not be there."""
    name = rf"(?<![\w/.-]){re.escape(name)}(?![\w.])"
    written = rf"(-o |> |--save |save\(.){name}|convert( [^-\s]\S*)+ {name}(?= -|\n)"
    first = re.search(rf"(?P<written>{written})|{name}", text)
    return bool(first and first["written"])


def run_shell(text):
    """Variables that it exports stay set for the next example."""
    script = f"{shell_functions()}{STRICT}{text}\nenv -0 > .exported"
    done = subprocess.run(["bash", "-c", script], stdout=subprocess.PIPE, text=True)
    assert done.returncode == 0, f"exit status {done.returncode}, after:\n{done.stdout}"
    exported = Path(".exported").read_text().strip("\0").split("\0")
    os.environ.update(setting.split("=", 1) for setting in exported)
    return done.stdout


def run_python(block, text, names):
    """An expression or a `print` whose comment gives a value must give that value."""
    text, printed = "\n" * block.line + text, ""
    for statement in ast.parse(text).body:
        documented = VALUE.search(text.splitlines()[statement.end_lineno - 1])
        is_expression = isinstance(statement, ast.Expr)
        tree = ast.Expression(statement.value) if is_expression else ast.Module([statement], [])
        with redirect_stdout(io.StringIO()) as output:
            value = eval(compile(tree, block.page, "eval" if is_expression else "exec"), names)
        printed += output.getvalue()
        if documented and is_expression:
            actual = output.getvalue() or repr(value)
            assert agrees(documented[1], actual), f"line {statement.end_lineno} gives {actual}"
    return printed


def main():
    """The arguments are a page, and the JSON of what replaces its placeholders."""
    page, replacements = Path(sys.argv[1]), json.loads(sys.argv[2])
    names, printed = {"__name__": "__main__"}, ""
    for block in blocks(page):
        print(f"== {block}", file=sys.stderr)
        if block.kind == "output":
            check_output(block, printed)
        elif block.kind in ("sh", "python"):
            text = block.text
            for placeholder, value in replacements.items():
                text = text.replace(placeholder, value)
            foreign = [url for url in re.findall(r"\w+://\S+", text) if not is_ours(url)]
            assert not foreign, f"{block} needs a stand-in for {foreign}"
            for path in Path().iterdir():
                if is_written_first(path.name, text):
                    shutil.rmtree(path) if path.is_dir() else path.unlink()
            printed = run_shell(text) if block.kind == "sh" else run_python(block, text, names)


def is_ours(url):
    return url.startswith((os.environ["SPANLOCK_SERVER"], os.environ["OPENAI_BASE_URL"]))
