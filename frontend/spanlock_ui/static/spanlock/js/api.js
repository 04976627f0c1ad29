/** Call the API with the browser's session. */

/** @typedef {{code: string, detail: string, variant?: number | null, draft?: any, version?: number}} Problem */
/** @typedef {{ok: boolean, data: any, errors: Problem[]}} Answer */

const PATIENCE_MS = 20_000;

/** Failures that mend with time, or by signing in again. The request may then be repeated. */
export const UNREACHABLE = "unreachable";
export const SIGNED_OUT = "signed_out";

/**
 * Never throws: a failure of the network is an error like any other.
 * @param {string} method @param {string} path @param {unknown} [body]
 * @returns {Promise<Answer>}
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
    if (response.status === 401) return failure(SIGNED_OUT, "You have been signed out.");
    if (response.status < 500) {
      const data = response.status === 204 ? null : await response.json();
      return { ok: response.ok, data, errors: data?.errors ?? [] };
    }
  } catch {
    // No answer, or one that is not ours: both are told below.
  }
  return failure(UNREACHABLE, "The server cannot be reached.");
}

/** @param {string} code @param {string} detail @returns {Answer} */
function failure(code, detail) {
  return { ok: false, data: null, errors: [{ code, detail }] };
}

/** @param {number} milliseconds */
export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
