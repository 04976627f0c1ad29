"""A small release, and systems of known behaviour. All sentences are model-written."""

import hashlib
from dataclasses import replace

from django.core.files.uploadedfile import SimpleUploadedFile

from spanlock.cases import Case, Pair, Variant
from spanlock.formats.jsonl import write_jsonl
from spanlock_server.evaluation.models import Submission
from spanlock_server.releases.contents import Contents
from spanlock_server.releases.models import FrozenCase, Release
from tests.server.lab import api, run_jobs

PEOPLE = ["brother", "sister", "teacher", "cousin", "uncle", "doctor"]
ENDINGS = [
    "with his old friend .",
    "with his old dog .",
    "with his old neighbour .",
    "with his new friend .",
    "with his very old friend .",
    "with his friend .",
]
ERRORS = {
    "verbs": ("go to the library", "goes to the library"),
    "articles": ("buys ticket for the concert", "buys a ticket for the concert"),
}


def make_cases(errors=ERRORS):
    """Six cases a subset. Variants 1 to 3 replace a word, 4 inserts one and 5 deletes one."""
    cases = []
    for subset, (wrong, right) in errors.items():
        for person in PEOPLE:
            texts = [[f"My {person} {part} {end}" for part in (wrong, right)] for end in ENDINGS]
            variants = tuple(Variant(*pair) for pair in texts[1:])
            cases.append(Case(Pair(*texts[0]), variants, id=f"{subset}-{person}", subset=subset))
    return cases


CASES = make_cases()
# The test split has five cases of verbs and two of articles, dev one of articles, train the rest.
SPLITS = ["train", *["test"] * 5, "train", "test", "train", "dev", "test", "train"]
SPLIT_CASES = [replace(case, split=split) for case, split in zip(CASES, SPLITS, strict=True)]
TEST_CASES = [case for case in SPLIT_CASES if case.split == "test"]


def make_release(project, cases=CASES, **fields):
    lines = [line.decode() for line in write_jsonl(cases)]
    contents = Contents()
    for case, line in zip(cases, lines, strict=True):
        contents.add(case, line)
    release = Release.objects.create(
        project=project,
        name="Errands",
        version=f"1.{Release.objects.count()}",
        case_count=len(lines),
        checksum=hashlib.sha256("".join(lines).encode()).hexdigest(),
        contents=contents.to_json(),
        **fields,
    )
    FrozenCase.objects.bulk_create(
        FrozenCase(release=release, number=number, line=line, subset=case.subset, split=case.split)
        for number, (case, line) in enumerate(zip(cases, lines, strict=True), 1)
    )
    return release


def perfect(case, sample):
    return sample.target


def idle(case, sample):
    return sample.source


def brittle(case, sample):
    """Right, unless “very” was inserted into a case about verbs."""
    return sample.source if case.subset == "verbs" and "very" in sample.source else sample.target


def verbs_only(case, sample):
    return sample.target if case.subset == "verbs" else sample.source


def memoriser(case, sample):
    """Right on all that it was trained or tuned on, and on the test cases about articles."""
    return sample.source if (case.split, case.subset) == ("test", "verbs") else sample.target


def lines_of(system, cases=CASES):
    return [system(case, sample) for case in cases for sample in case.samples]


def file_of(lines, name="predictions.txt"):
    return SimpleUploadedFile(name, "".join(f"{line}\n" for line in lines).encode())


def upload(who, release, system=perfect, cases=CASES, **fields):
    """The API's answer to an upload, which is left unscored."""
    data = {"name": system.__name__, "file": file_of(lines_of(system, cases)), **fields}
    return api(who).post(f"/api/v1/releases/{release.pk}/submissions/", data)


def scored(who, release, system=perfect, **fields):
    response = upload(who, release, system, **fields)
    assert response.status_code == 201, response.content
    run_jobs()
    return Submission.objects.get(pk=response.json()["id"])


def results(who, release, **query):
    response = api(who).get(f"/api/v1/releases/{release.pk}/leaderboard/", query)
    assert response.status_code == 200, response.content
    return response.json()["results"]


def ranks(who, release, **query):
    return [(row["rank"], row["name"]) for row in results(who, release, **query)]
