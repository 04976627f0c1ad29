/** A form is posted once, even if clicked twice or reloaded, and no reload swallows a click. */

// Nothing tells a page that its request was stopped, so a form is free again after this long.
const BUSY_MS = 30_000;

addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || !(form instanceof HTMLFormElement)) return;
  if (form.getAttribute("method") !== "post") return;
  if (form.hasAttribute("aria-busy")) return event.preventDefault();
  form.setAttribute("aria-busy", "true");
  setTimeout(() => form.removeAttribute("aria-busy"), BUSY_MS);
});

// Going back may show the page just as it was left.
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  for (const form of document.forms) form.removeAttribute("aria-busy");
});

// A new secret cannot be shown after a redirect. This makes a reload of its page a plain GET.
const secret = document.querySelector("[data-reload-at]");
if (secret) history.replaceState(null, "", secret.getAttribute("data-reload-at"));

// A poll's answer can reload the page, which would cancel a click on a link. If the link was a
// download, the page stays, and a later poll reloads it.
const LEAVING_MS = 10_000;
let leftAt = -Infinity;
addEventListener("beforeunload", () => {
  leftAt = performance.now();
});
addEventListener("htmx:beforeOnLoad", (event) => {
  const { xhr } = /** @type {CustomEvent<{xhr: XMLHttpRequest}>} */ (event).detail;
  const isLeaving = performance.now() - leftAt < LEAVING_MS;
  if (isLeaving && xhr.getResponseHeader("HX-Refresh")) event.preventDefault();
});
