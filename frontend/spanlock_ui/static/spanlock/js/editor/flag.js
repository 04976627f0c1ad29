/** The dialog that sends a faulty original to the admin. It stays open until that has worked. */

import { dialog } from "../desk/dialogs.js";
import { KeptField } from "../desk/storage.js";
import { byId, fill } from "../dom.js";
/** @import {Desk} from "../desk/desk.js" */
/** @import {Variant, Work} from "./state.js" */
import { gettext, interpolate } from "../i18n.js";
import { tooLong } from "../limits.js";

export class Flag {
  /** @type {HTMLInputElement} */
  #field = byId("flag-reason");
  reason = new KeptField(this.#field);

  /** @param {Desk<Work, Variant[]>} desk */
  constructor(desk) {
    byId("flag-form").addEventListener("submit", (event) => {
      event.preventDefault();
      if (!this.#field.readOnly) this.#send(desk);
    });
    dialog("flag").addEventListener("close", () => fill(byId("flag-error")));
  }

  /** @param {Desk<Work, Variant[]>} desk */
  async #send(desk) {
    const text = this.#field.value;
    const onSent = () => {
      this.reason.sent(text);
      dialog("flag").close();
    };
    this.#field.readOnly = true;
    const cause = tooLong(text) || (await desk.flag(text, onSent))?.detail;
    this.#field.readOnly = false;
    fill(
      byId("flag-error"),
      cause && interpolate(gettext("Not flagged. %(reason)s"), { reason: cause }),
    );
  }
}
