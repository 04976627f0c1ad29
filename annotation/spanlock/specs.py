"""Systems by name: `identity`, `hf:NAME` and so on. Above `training`, whose taggers it loads."""

import os
import re
import sys
from dataclasses import replace
from importlib import import_module
from itertools import islice, takewhile
from pathlib import Path
from types import ModuleType

from spanlock.languages import ENGLISH, Language
from spanlock.remote.connections import is_in_the_clear, parse_url
from spanlock.systems.command import CommandSystem
from spanlock.systems.events import UNMONITORED, Monitor
from spanlock.systems.openai import OpenAISystem
from spanlock.systems.options import EndpointOptions, HuggingFaceOptions, Options, TaggerOptions
from spanlock.systems.protocol import Identity, PredictionError, System

LONGEST_NAME = 200
FORMS = {
    "identity": "identity",
    "hf": "hf:NAME",
    "openai": "openai:MODEL",
    "cmd": "cmd:COMMAND",
    "tagger": "tagger:DIR",
    "python": "python:MODULE:NAME",
}


def parse_spec(spec: str) -> tuple[str, str]:
    """The kind of system, and what follows its colon."""
    kind, _, name = spec.partition(":")
    if kind not in FORMS or bool(name.strip()) == (kind == "identity"):
        raise PredictionError(
            f"“{spec}” is not a system. Give one of: {', '.join(FORMS.values())}."
        )
    return kind, name


def name_of(spec: str) -> str:
    """What to call a system in data that others will read: without paths, options or keys."""
    kind, name = parse_spec(spec)
    if kind == "cmd":
        words = takewhile(lambda word: word[0] not in "-|<>{", re.sub(r"\S*=\S*", "", name).split())
        name = " ".join(Path(word.strip("'\"")).name for word in islice(words, 2)) or "program"
    elif kind == "tagger" or (kind == "hf" and Path(_expand(name)).is_dir()):
        name = Path(_expand(name)).resolve().name
    return f"{kind}:{name}"[:LONGEST_NAME] if name else kind


def takes_prompt(spec: str) -> bool:
    """Whether the system is a language model, which can be told what to do."""
    return parse_spec(spec)[0] in ("hf", "openai")


def with_environment(options: EndpointOptions) -> EndpointOptions:
    """With OPENAI_BASE_URL if they name no endpoint, and OPENAI_API_KEY if it travels safely."""
    url = options.base_url or os.environ.get("OPENAI_BASE_URL", "")
    is_safe = url and not is_in_the_clear(parse_url(url, "/"))
    key = os.environ.get("OPENAI_API_KEY", "") if is_safe else ""
    return replace(options, base_url=url, api_key=key)


def default_options(spec: str, prompt: str | None = None) -> Options | None:
    """The options that a command gives this system if it is told no more than a `prompt`."""
    kind = parse_spec(spec)[0]
    if kind == "openai":
        options = with_environment(EndpointOptions(prompt=prompt))
        return options if options.base_url else None
    return HuggingFaceOptions(prompt=prompt) if kind == "hf" else None


def load_system(
    spec: str,
    monitor: Monitor = UNMONITORED,
    language: Language = ENGLISH,
    options: Options | None = None,
) -> System:
    """The system that `spec` names, made with the `options` of its kind.

    `monitor` hears what was loaded. A model's default prompt names the `language`.

    A spec can run any program, so never pass one from an untrusted user.
    """
    kind, name = parse_spec(spec)
    system: System
    match kind:
        case "hf":
            module = _with_torch(kind, "spanlock.systems.hf")
            chosen = options or HuggingFaceOptions()
            system = module.HuggingFaceSystem(_expand(name), chosen, language, monitor)
        case "openai":
            if not isinstance(options, EndpointOptions):
                raise PredictionError(
                    f"{spec} needs an endpoint. Set OPENAI_BASE_URL, or use `load_system` with"
                    " `EndpointOptions`."
                )
            system = OpenAISystem(name, options, language)
        case "cmd":
            system = CommandSystem(name)
        case "tagger":
            module = _with_torch(kind, "spanlock.training.system")
            system = module.TaggerSystem(Path(_expand(name)), options or TaggerOptions())
        case "python":
            system = _own_system(name)
        case _:
            system = Identity()
    return system


def _expand(name: str) -> str:
    """A shell leaves the tilde of `hf:~/model` alone."""
    return str(Path(name).expanduser()) if name.startswith("~/") else name


def _with_torch(kind: str, module: str) -> ModuleType:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        if error.name not in ("torch", "transformers"):
            raise
        message = f"{kind}: needs {error.name}. In your clone of Spanlock, run: pip install '.[hf]'"
        raise PredictionError(message) from None


def _own_system(name: str) -> System:
    module, _, attribute = name.partition(":")
    if not all(part.isidentifier() for part in [*module.split("."), attribute]):
        raise PredictionError("Give a module and a name in it, such as python:my_model:Corrector.")
    sys.path.insert(0, str(Path.cwd()))
    try:
        found = getattr(import_module(module), attribute, None)
    except ModuleNotFoundError as error:
        raise PredictionError(f"Cannot import {module}: {error}.") from None
    is_factory = isinstance(found, type) or (callable(found) and not isinstance(found, System))
    system = found() if is_factory and found else found
    if not isinstance(system, System):
        raise PredictionError(f"{module} has no system {attribute} with a method “correct”.")
    return system
