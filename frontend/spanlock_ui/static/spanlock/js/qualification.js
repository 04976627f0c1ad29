/** In the qualification test, typed text neither chooses an answer nor submits the form. */

import { byId } from "./dom.js";

const form = byId("test");
let hasTyped = false;

form.addEventListener("focusin", () => {
  hasTyped = false;
});
form.addEventListener("keydown", (event) => {
  const isOnButton = event.target instanceof HTMLButtonElement;
  if (event.key === " " || (event.key === "Enter" && (hasTyped || !isOnButton))) {
    event.preventDefault();
  }
  hasTyped ||= [...event.key].length === 1;
});
