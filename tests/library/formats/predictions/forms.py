"""Predictions as tools write them. Each form takes the predictions and their sources."""

import json

from rapidfuzz.distance import Levenshtein


def plain(lines):
    return "".join(f"{line}\n" for line in lines)


def jsonl(records):
    return plain(map(json.dumps, records))


def mixed(texts, first=0):
    """Numbered, and out of order."""
    numbered = list(enumerate(texts, first))
    return numbered[1::2] + numbered[::2]


def openai_result(name, text, ending="stop"):
    choice = {"finish_reason": ending, "message": {"content": text, "refusal": None}}
    response = {"status_code": 200, "body": {"choices": [choice]}}
    return {"id": "batch_req_7", "custom_id": name, "response": response, "error": None}


def responses_result(name, text):
    message = {"type": "message", "content": [{"type": "output_text", "text": text}]}
    body = {"error": None, "output": [{"type": "reasoning", "summary": []}, message]}
    return {"custom_id": name, "response": {"status_code": 200, "body": body}}


def anthropic_result(name, text, ending="end_turn"):
    content = [{"type": "thinking", "thinking": "A verb."}, {"type": "text", "text": text}]
    message = {"stop_reason": ending, "content": content}
    return {"custom_id": name, "result": {"type": "succeeded", "message": message}}


def fairseq(texts, sources):
    lines = ["2024-01-05 10:00:00 | INFO | fairseq_cli.generate | loading model"]
    for n, text in mixed(texts):
        lines += [f"S-{n}\t{sources[n]}", f"T-{n}\tA target ."]
        lines += [f"H-{n}\t-0.2\t{text}", f"D-{n}\t-0.2\t{text}", f"P-{n}\t-0.1 -0.3"]
    return plain([*lines, "Generate test with beam=5"])


def fairseq_n_best(texts, sources):
    return plain(
        f"S-{n}\t{sources[n]}\nH-{n}\t-0.2\t{text}\nH-{n}\t-0.9\tWorse ."
        for n, text in mixed(texts)
    )


def m2(texts, sources):
    lines = []
    for source, text in zip(sources, texts, strict=True):
        edits = [
            f"{op.src_start} {op.src_end}|||R:OTHER|||"
            + " ".join(text.split()[op.dest_start : op.dest_end])
            for op in Levenshtein.opcodes(source.split(), text.split())
            if op.tag != "equal"
        ] or ["-1 -1|||noop|||-NONE-"]
        lines += [f"S {source}", *(f"A {edit}|||REQUIRED|||-NONE-|||0" for edit in edits), ""]
    return plain(lines)


QUIET = {
    "lines.txt": lambda p, s: plain(p),
    "lines.csv": lambda p, s: plain(p),
    "lines.tsv": lambda p, s: plain(p),
    "custom.jsonl": lambda p, s: jsonl({"custom_id": n, "output": t} for n, t in mixed(p)),
    "padded.jsonl": lambda p, s: jsonl({"uid": f"s_{n:04}", "pred": t} for n, t in mixed(p, 1)),
    "documents.jsonl": lambda p, s: jsonl({"doc_id": n // 6, "pred": t} for n, t in enumerate(p)),
    "doc.tsv": lambda p, s: plain(
        ["doc_id\tscore\ttext", *(f"{n}\t0.5\t{t}" for n, t in mixed(p))]
    ),
    "openai.jsonl": lambda p, s: jsonl(openai_result(f"request-{n}", t) for n, t in mixed(p, 1)),
    "responses.jsonl": lambda p, s: jsonl(responses_result(f"task-{n}", t) for n, t in mixed(p)),
    "anthropic.jsonl": lambda p, s: jsonl(anthropic_result(str(n), t) for n, t in mixed(p)),
    "pandas.json": lambda p, s: json.dumps({"source": dict(mixed(s)), "mine": dict(mixed(p))}),
    "cells.txt": lambda p, s: plain(f'"H-{n}";"-0,2";"{t}"' for n, t in mixed(p)),
    "floats.jsonl": lambda p, s: jsonl({"doc_id": float(n), "pred": t} for n, t in mixed(p)),
    "series.csv": lambda p, s: plain([",0", *(f'{n},"{t}"' for n, t in mixed(p))]),
    "factory.jsonl": lambda p, s: jsonl({"prompt": "Fix it .", "predict": t} for t in p),
    "pipeline.json": lambda p, s: json.dumps([[{"generated_text": t}] for t in p]),
    "chat.jsonl": lambda p, s: jsonl(
        {"generated_text": [{"role": "user", "content": a}, {"role": "assistant", "content": b}]}
        for a, b in zip(s, p, strict=True)
    ),
    "completions.jsonl": lambda p, s: jsonl(
        {"id": "chatcmpl-x", **openai_result("", t)["response"]["body"]} for t in p
    ),
    "fairseq.log": fairseq,
    "n-best.log": fairseq_n_best,
    "system.m2": m2,
    "para.txt": lambda p, s: plain(f"O-S {a}\nO-T x\nO-P {b}" for a, b in zip(s, p, strict=True)),
}
WARNED = {
    "grepped": lambda p, s: plain(f"H-{n}\t-0.{n}\t{t}" for n, t in mixed(p)),
    "score-last": lambda p, s: plain(f"{t}\t-12" for t in p),
    "score-missing": lambda p, s: plain(
        f"{t}\t{'0.5' if n % 4 else 'n/a'}" for n, t in enumerate(p)
    ),
    "score-none": lambda p, s: plain(f"{n}\t{0.5 if n % 4 else None}\t{t}" for n, t in mixed(p)),
    "score-tensor": lambda p, s: plain(f"{t}\ttensor(-0.31)" for t in p),
    "score-comma": lambda p, s: plain(f"{t},0.93" for t in p),
    "nl": lambda p, s: plain(f"{n:6}\t{t}" for n, t in enumerate(p, 1)),
    "mbart": lambda p, s: plain(f"en_XX {t}</s>" for t in p),
    "zero-width": lambda p, s: plain(t.replace(" ", "\u200b ") for t in p),
    "thinking-lines": lambda p, s: plain(f"<think>\nHm.\n\nA verb.\n</think>\n\n{t}" for t in p),
    "thinking-unopened": lambda p, s: plain(f"Hm.\nA verb.</think>\n{t}\n" for t in p),
    "score-local": lambda p, s: plain(f"−1,7E-01\t{t}" for t in p),
    "score-spaced": lambda p, s: plain(f"{t} -0.25" for t in p),
    "numbered": lambda p, s: plain(f"{n}. {t}" for n, t in enumerate(p, 1)),
    "id-and-score": lambda p, s: plain(f"{n} 0.5 {t}" for n, t in mixed(p)),
    "moses": lambda p, s: plain(f"{n} ||| {t} ||| LM0= -3.1 ||| -0.2" for n, t in enumerate(p)),
    "t5": lambda p, s: plain(f"<pad> {t}</s><pad><pad>" for t in p),
    "coloured": lambda p, s: plain(f"\x1b[32m{t}\x1b[0m" for t in p),
    "chat": lambda p, s: plain(f"{t}<|im_end|>" for t in p),
    "bpe": lambda p, s: plain(f"{t[:-3]}@@ {t[-3:]}".replace("ing", " ##ing") for t in p),
    "pieces": lambda p, s: plain(" ".join(f"▁{w[0]} {w[1:]}" for w in t.split()) for t in p),
    "thinking": lambda p, s: jsonl({"output": f"<think>\n{'Hm. ' * 2000}</think>\n{t}"} for t in p),
}
