/** Call the API with the browser's session. */

import { gettext } from "./i18n.js";

/** @typedef {{code: string, detail: string, variant?: number | null, draft?: unknown, version?: number}} Problem */
/**
 * @template [Data=unknown]
 * @typedef {{ok: true, data: Data, errors: Problem[]} | {ok: false, data: null, errors: Problem[]}} Answer
 */

const PATIENCE_MS = 20_000;

export const UNREACHABLE = "unreachable";
export const SIGNED_OUT = "signed_out";

/** Whether a failure ends with time, or by signing in again. @param {Problem} problem */
export const isTemporary = ({ code }) => code === UNREACHABLE || code === SIGNED_OUT;

/**
 * Never throws: a failure of the network is an error like any other.
 * @template Data
 * @param {string} method @param {string} path @param {unknown} [body]
 * @returns {Promise<Answer<Data>>}
 */
export async function call(method, path, body) {
  // Read each time, because signing in again in another tab changes it.
  const token = document.cookie.match(/(?:^|; )spanlock_csrf=([^;]*)/)?.[1] ?? "";
  try {
    const response = await fetch(`/api/v1/${path}`, {
      method,
      headers: { "Content-Type": "application/json", "X-CSRFToken": token },
      body: body === undefined ? undefined : JSON.stringify(body),
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    if (response.status === 401) return failure(SIGNED_OUT, gettext("You have been signed out."));
    if (response.status < 500) {
      const data = response.status === 204 ? null : await response.json();
      if (response.ok) return { ok: true, data, errors: [] };
      if (data.errors.length) return { ok: false, data: null, errors: data.errors };
    }
  } catch {
    // No answer, or one that is not ours: both are told below.
  }
  return failure(UNREACHABLE, gettext("The server cannot be reached."));
}

/** @param {string} code @param {string} detail @returns {Answer<never>} */
function failure(code, detail) {
  return { ok: false, data: null, errors: [{ code, detail }] };
}

/** @param {number} milliseconds */
export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
