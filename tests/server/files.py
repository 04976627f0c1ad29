"""Small corpora and benchmarks to upload, and short ways to do so. All text is model-written."""

from django.core.files.uploadedfile import SimpleUploadedFile

from tests.server.lab import NOUNS, PAIR, api, run_jobs

M2 = """\
S She like green tea .
A 1 2|||R:VERB:SVA|||likes|||REQUIRED|||-NONE-|||0
A 1 2|||R:VERB:TENSE|||liked|||REQUIRED|||-NONE-|||1

S We walked to station after a very long and tiring day .
A 3 3|||M:DET|||the|||REQUIRED|||-NONE-|||0

S The weather is mild today .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0

"""
FAULTY_M2 = M2 + "S Too short .\nA 7 9|||R:NOUN|||words|||REQUIRED|||-NONE-|||0\n"


def variant(noun):
    return PAIR.source.replace("friend", noun), PAIR.target.replace("friend", noun)


def block(*variants, original=(PAIR.source, PAIR.target)):
    """One case of a para.txt."""
    labels = ["O", *(f"A{number}" for number in range(1, len(variants) + 1))]
    samples = zip(labels, [original, *variants], strict=True)
    return "".join(f"{n}-S {source}\n{n}-T {target}\n" for n, (source, target) in samples) + "\n"


SOUND = block(*map(variant, NOUNS[:5]))
# The second variant mends the locked verb, and the fourth is the original again.
FLAWED = block(
    variant("aunt"),
    (variant("tutor")[0].replace(" go ", " goes "), variant("tutor")[1]),
    variant("coach"),
    variant("friend"),
    variant("cat"),
)


def numbered(count):
    """A TSV file of so many different sentences, of which every other one has an error."""
    rows = [
        f"He {'have' if number % 2 else 'has'} {number} pens .\tHe has {number} pens .\n"
        for number in range(2, count + 2)
    ]
    return "source\ttarget\n" + "".join(rows)


def attached(name, content):
    return SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)


def upload(lab, content, name="corpus.m2", *, more=(), **options):
    """The API's answer to an upload. `more` are the corrections of parallel text."""
    files = [attached(name, content), *(attached(f"ref{n}.txt", c) for n, c in enumerate(more))]
    url = f"/api/v1/projects/{lab.project.slug}/corpora/"
    return api(lab.admin).post(url, {"file": files, **options})


def imported(lab, *file, **options):
    """The corpus as the API shows it after its job."""
    answer = upload(lab, *file, **options)
    assert answer.status_code == 201, answer.json()
    run_jobs()
    return api(lab.admin).get(f"/api/v1/corpora/{answer.json()['id']}/").json()


def ask_for_release(lab, **fields):
    url = f"/api/v1/projects/{lab.project.slug}/releases/"
    encoding = "multipart" if "file" in fields else "json"
    return api(lab.admin).post(url, {"name": "Bench", **fields}, format=encoding)


def released(lab, **fields):
    """The release as the API shows it after its job."""
    answer = ask_for_release(lab, **fields)
    assert answer.status_code == 201, answer.json()
    run_jobs()
    return api(lab.admin).get(f"/api/v1/releases/{answer.json()['id']}/").json()


def download(who, release, name, **part):
    answer = api(who).get(f"/api/v1/releases/{release['id']}/files/{name}", part)
    assert answer.status_code == 200, answer.json()
    return b"".join(answer.streaming_content)
