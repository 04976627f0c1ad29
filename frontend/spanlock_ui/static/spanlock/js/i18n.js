/**
 * Django's translation functions, which `base.html` loads as globals. Without them, as under Node,
 * the messages stay in English.
 *
 * Give `gettext` a whole sentence in double quotes, and call it outside any template literal:
 * `makemessages` does not look inside those.
 */

const { django } = /** @type {any} */ (globalThis);

/** @type {(message: string) => string} */
export const gettext = django?.gettext ?? String;

/** @type {(one: string, many: string, count: number) => string} */
export const ngettext = django?.ngettext ?? ((one, many, count) => (count === 1 ? one : many));

/** Fill in each `%(name)s`. @param {string} message @param {Record<string, string | number>} values */
export const interpolate = (message, values) =>
  /** @type {string} */ (django?.interpolate(message, values, true)) ??
  message.replace(/%\((\w+)\)s/g, (_, name) => String(values[name]));
