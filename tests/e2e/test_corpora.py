"""An admin imports files as teachers and corpus makers save them, with a real worker."""

import json
from io import BytesIO

from openpyxl import Workbook
from playwright.sync_api import expect

from tests.e2e.projects import Project

MARKED = [
    ["Class 7, autumn"],
    [],
    ["Pupil", "Original", "Corrected"],
    ["P1", "My dog like carrots.", "My dog likes carrots."],
    ["P2", "We swam in the river.", None],
    ["P3", 'She said "it\'s late".', "She said “it’s late”."],
    ["P4", "They was tired.", "#N/A"],
    ["P5", "I have two brother.", "I have two brothers."],
]
ESSAY = {
    "id": "7",
    "text": "Hi Sam,\nI has a kite. It fly high, and it never fall.",
    "edits": [[0, [[10, 13, "have"], [25, 28, "flies"], [48, 52, None]]]],
}


def test_an_admin_imports_a_teachers_workbook_and_essays(embedded_server, visit):
    page = visit(embedded_server, "admin", f"/{Project(embedded_server, pairs=()).path}corpora/")

    def press(name):
        page.get_by_role("button", name=name, exact=True).first.click()

    def sees(text):
        expect(page.get_by_text(text).first).to_be_visible()

    def upload(name, content):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        page.get_by_label("File", exact=True).set_input_files(file)
        press("Upload and preview")

    book = Workbook()
    for row in MARKED:
        book.active.append(row)
    book.save(file := BytesIO())
    upload("class.xlsx", file.getvalue())
    sees("Cell C7 contains “#N/A”")
    sees("Empty targets: 1 (line 5)")
    sees("with the field “Meaning of an empty target”")
    page.get_by_label("Leave out sentences that cannot be read").check()
    page.get_by_label("Minimum errors per sentence").fill("1")
    press("Import")
    sees("Choose what the empty targets mean.")
    page.wait_for_load_state()
    page.get_by_label("Meaning of an empty target").select_option("no-change")
    press("Import")
    sees("Imported 2 cases")

    page.get_by_role("link", name="Import another corpus").click()
    upload("essays.json", json.dumps(ESSAY).encode())
    sees("id: 7-3")
    press("Import")
    sees("Imported 3 cases")
