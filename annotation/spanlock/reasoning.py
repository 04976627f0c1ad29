"""The reasoning that some models write before their answer."""

import re

_TAG = "(?:(?:seed:)?think|thinking|thought|reasoning)"
# After the usual tags come Magistral's brackets, gpt-oss's channels and Gemma's.
OPENING = re.compile(
    rf"\s*(?:<{_TAG}>|\[THINK]|<\|channel\|>analysis|<\|channel>thought)", re.IGNORECASE
)
CLOSING = re.compile(
    rf"(?:</{_TAG}>|\[/THINK]|<\|channel\|>final<\|message\|>|<channel\|>)", re.IGNORECASE
)


def without_reasoning(reply: str, source: str = "") -> str:
    """What follows `<think>…</think>` in a model's reply to `source`.

    The opening tag may be missing, as chat templates put it in the prompt. Reasoning that never
    ends leaves no answer. If the source itself has such a tag, the reply is returned as it is.
    """
    if CLOSING.search(source) or OPENING.search(source):
        return reply
    *reasoning, answer = CLOSING.split(reply)
    if OPENING.match(answer):
        return ""
    if not reasoning:
        return reply
    return answer.strip().removeprefix("<answer>").removesuffix("</answer>").strip()
