/** The annotator's page: an editor, its keys, its mouse and its buttons. */

import { byId, onClick } from "../dom.js";
import { Editor } from "./editor.js";
import { listenToKeys } from "./keyboard.js";
import { listenToMouse } from "./mouse.js";
import { Practice } from "./practice.js";

const editor = document.getElementById("practice-case") ? new Practice() : new Editor();
listenToKeys(editor);
listenToMouse(editor);
for (const type of /** @type {const} */ (["edit", "delete", "reset", "spare", "undo", "redo"])) {
  onClick(byId(type), () => editor.dispatch({ type }), type === "undo" || type === "redo");
}
onClick(byId("insert"), () => editor.dispatch({ type: "gap", side: "end" }));
onClick(byId("targets"), () => editor.view.toggleTargets(), true);
onClick(byId("suggest"), () => editor.suggest());
onClick(byId("submit"), () => editor.submit());
onClick(byId("more"), () => editor.view.showMore(!!byId("more-tools").hidden), true);
editor.start();
