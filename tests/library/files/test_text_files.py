"""Any text file, in every format, as people and their programs save it."""

import gzip
import json
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from spanlock.files import limits
from spanlock.files.inputs import InputFile
from spanlock.files.text import read_lines

PAIRS = [("She like the café .", "She likes the café ."), ("It is “ fine ” .", "It is “ fine ” .")]
FORMATS = {
    "m2": [
        "S She like the café .\nA 1 2|||R:VERB|||likes|||REQUIRED|||-NONE-|||0\n\n"
        "S It is “ fine ” .\n\n"
    ],
    "para": ["".join(f"O-S {s}\nO-T {t}\nA1-S So {s}\nA1-T So {t}\n\n" for s, t in PAIRS)],
    "csv": ["source,target\n" + "".join(f'"{s}","{t}"\n' for s, t in PAIRS)],
    "tsv": ["source\ttarget\n" + "".join(f"{s}\t{t}\n" for s, t in PAIRS)],
    "jsonl": ["".join(f'{{"source":"{s}","target":"{t}"}}\n' for s, t in PAIRS)],
    "parallel": ["".join(f"{pair[side]}\n" for pair in PAIRS) for side in (0, 1)],
}
SAVES = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "no final newline": lambda text: text.rstrip("\n"),
    "blank lines at the end": lambda text: text + "\n \n\n",
    "edge spaces": lambda text: "".join(f" {line} \n" for line in text.splitlines()),
    "double spaces": lambda text: text.replace(" ", "  "),
    "non-breaking spaces": lambda text: text.replace(" ", "\xa0"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-be"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "U+2028": lambda text: text.replace("the ", "the\u2028"),
    "U+0085": lambda text: text.replace("the ", "the\x85"),
    "form feed": lambda text: text.replace("the ", "the\f"),
}


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("save", SAVES)
def test_a_file_as_people_save_it_reads_as_a_clean_one(read, form, save):
    assert read.pairs(*map(SAVES[save], FORMATS[form])) == PAIRS


@pytest.mark.parametrize("encoding", ["UTF-16", "Windows-1252"])
def test_an_unusual_encoding_is_reported(read, encoding):
    read(FORMATS["m2"][0].encode(encoding))
    assert [warning.detail for warning in read.warnings] == [f"The file is read as {encoding}."]


def test_the_encoding_is_found_when_the_first_accent_comes_late():
    content = b"plain\n" * 300_000 + "café\n".encode("cp1252")
    assert list(read_lines(InputFile.from_bytes("late", content)))[-1] == "café"


def test_english_around_a_few_czech_sentences_does_not_decide_the_encoding():
    text = json.dumps(
        ["The weather is fine ."] * 20_000 + ["Večer čtu knihu ."], ensure_ascii=False
    )
    assert read_lines(InputFile.from_bytes("late", text.encode("cp1250"))).read() == text


def test_a_named_encoding_replaces_the_guess(read):
    content = "S Это тест\n\nS да\n".encode("cp1251")
    assert read.pairs(content, encoding="cp1251", language="ru")[1][0] == "да"


@pytest.mark.parametrize("encoding", ["klingon", "hex", "idna", "a\0"])
def test_what_is_no_encoding_of_files_is_refused(read, encoding):
    assert read.problems(*FORMATS["m2"], encoding=encoding)[0][0].endswith("_encoding")


def test_a_line_in_another_encoding_is_named(read):
    content = "S café\n\n".encode() + "S café\n".encode("cp1252")
    assert read.problems(content) == [("bad_encoding", 3)]


def test_one_bad_byte_before_utf_8_accents_is_named_and_garbles_nothing(read):
    content = b"S caf\xe9\n\n" + "S a naïve café\n".encode()
    assert read.problems(content) == [("bad_encoding", 1)]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("Shift-JIS", "私は学校に行きます 。 今日はとても天気がいいです 。"),
        ("Windows-1251", "Это тест , и он очень простой ."),
        ("Windows-1252", "São Paulo is big ."),
        ("Windows-1252", "I paid £5 for “ crème brûlée ” ."),
        ("Windows-1250", "Včera jsem šel do školy ."),
        ("Windows-1250", "Wczoraj poszedłem do szkoły z siostrą ."),
        ("GB18030", "我昨天去了学校 。"),
        ("UTF-8", "👩‍🔬 a"),
    ],
)
def test_the_detected_encoding_is_named(encoding, text):
    lines = read_lines(InputFile.from_bytes("text", text.encode(encoding)))
    assert (lines.encoding, list(lines)) == (encoding, [text])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("text", ["The free man go .", "BMW make cars .", "I I am here ."])
def test_a_sentence_that_starts_like_a_file_signature_is_text(encoding, text):
    assert list(read_lines(InputFile.from_bytes("text", text.encode(encoding)))) == [text]


def test_a_line_end_across_two_chunks_is_one_line_end():
    content = b"a" * (2**16 - 1) + b"\r\nb"
    assert len(list(read_lines(InputFile.from_bytes("long", content)))) == 2


@pytest.mark.parametrize("text", ["é", "e\u0301", "👩‍🔬", "漢字", "שלום", "<b>", "=SUM(1)"])
def test_any_characters_stay_as_they_are(read, text):
    assert read.pairs(f"source\ttarget\n{text} a\t{text} b\n") == [(f"{text} a", f"{text} b")]


def test_an_accent_composed_on_one_side_only_is_no_error(read):
    assert read.pairs("a cafe\u0301\n", "a café\n") == [("a cafe\u0301", "a cafe\u0301")]


@pytest.mark.parametrize(
    ("content", "seems"),
    [
        (b"%PDF-1.7\n", "a PDF"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1", "an image"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF\0\1\1\0\0\1\0\1\0\0", "an image"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(16), "Excel or Word"),
        (b"<!DOCTYPE html><html>", "a web page"),
        (b"", "empty"),
        (b"\xef\xbb\xbf \r\n\n", "empty"),
        (gzip.compress(b"S a b\n" * 99, mtime=0)[:-9], "incomplete"),
    ],
)
def test_what_is_not_text_is_refused_as_what_it_seems(read, content, seems):
    assert seems in str(read.refusal(content))


def test_a_nul_character_is_refused_by_line(read):
    assert read.problems("source,target\na,b\nc\0,d\n") == [("nul_character", 3)]


@pytest.mark.parametrize("text", ["\0", "\ud83d"])
def test_what_json_escapes_but_no_database_stores_is_refused(read, text):
    content = "\n".join(json.dumps({"source": s, "target": "b"}) for s in ["😀", text])
    assert read.problems(content) == [("nul_character", 2)]


def test_size_is_limited_also_when_unpacked(read, monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "MAX_BYTES", 2**20)
    content = b"S a\n\n" * 2**18
    with ZipFile(tmp_path / "big.zip", "w", ZIP_DEFLATED) as archive:
        archive.writestr("para.txt", content)
    for file in (content, gzip.compress(content), (tmp_path / "big.zip").read_bytes()):
        assert read.problems(file) == [("too_large", None)]


def test_a_gzip_bomb_is_refused_before_its_end_is_reached(read):
    bomb = gzip.compress((b"a" * 1023 + b"\n") * 1024) * 40
    assert read.problems(bomb[:-100]) == [("too_large", None)]


def test_empty_rows_are_limited(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_EMPTY_ROWS", 3)
    assert read.problems("source,target\na,b\n\n,\n \n\nc,d\n") == [("too_many_lines", None)]


@pytest.mark.parametrize(
    ("limit", "code"), [("MAX_SENTENCES", "too_many_sentences"), ("MAX_LINES", "too_many_lines")]
)
def test_rows_are_limited(read, monkeypatch, limit, code):
    monkeypatch.setattr(limits, limit, 5)
    assert read.problems("S a\n\n" * 6) == [(code, None)]


def test_a_line_without_end_is_refused(read):
    assert read.problems("S a\n\nS " + "a" * 1_100_000) == [("line_too_long", 3)]


def test_a_source_may_have_a_thousand_tokens_and_no_more(read):
    assert read.problems(f"S {'a ' * 1000}\n\nS {'a ' * 1001}\n") == [("sentence_too_long", 3)]


def test_reading_stops_after_a_thousand_problems(read):
    problems = read.problems("S a\n" + "junk\n" * 5000, name="junk.m2")
    assert (len(problems), problems[-1][0]) == (1001, "too_many_problems")
