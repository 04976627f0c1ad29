/** The verdicts on the reviewer's screen, and the pure function that changes them. */

/** @typedef {"correct" | "faithful"} Question */
/** @typedef {{variant: number, correct: boolean | null, faithful: boolean | null, comment: string}} Verdict */
/** @typedef {{verdicts: Verdict[], row: number}} State */
/**
 * @typedef {{type: "select", row: number}
 *   | {type: "set", row: number, values: Partial<Verdict>}
 *   | {type: "toggle", question: Question}
 *   | {type: "pass" | "pass the rest"}} Action
 */

/** @param {{id: number}[]} variants @param {Verdict[] | null} draft @returns {State} */
export function begin(variants, draft) {
  const blank = { correct: null, faithful: null, comment: "" };
  const verdicts = variants.map(
    ({ id }) => draft?.find((kept) => kept.variant === id) ?? { variant: id, ...blank },
  );
  return { verdicts, row: 0 };
}

/** @param {Verdict} verdict */
export const rejects = (verdict) => verdict.correct === false || verdict.faithful === false;

/** @param {Verdict} verdict */
const elseYes = (verdict) => ({
  ...verdict,
  correct: verdict.correct ?? true,
  faithful: verdict.faithful ?? true,
});

/** @param {State} state @param {Action} action @returns {State} */
export function reduce(state, action) {
  const { verdicts, row } = state;
  switch (action.type) {
    case "select":
      return { verdicts, row: Math.max(0, Math.min(verdicts.length - 1, action.row)) };
    case "set":
      return {
        row: action.row,
        verdicts: verdicts.with(action.row, { ...verdicts[action.row], ...action.values }),
      };
    case "toggle": {
      const values = {
        ...elseYes(verdicts[row]),
        [action.question]: verdicts[row][action.question] === false,
      };
      return reduce(state, { type: "set", row, values });
    }
    case "pass": {
      const passed = reduce(state, { type: "set", row, values: { correct: true, faithful: true } });
      return reduce(passed, { type: "select", row: row + 1 });
    }
    case "pass the rest":
      return { row, verdicts: verdicts.map(elseYes) };
  }
}

/** What a verdict lacks before it can be sent. @param {Verdict} verdict @param {boolean} isFinal */
export function lack(verdict, isFinal) {
  if (verdict.correct === null || verdict.faithful === null) return "Answer both questions.";
  return (isFinal || rejects(verdict)) && !verdict.comment.trim() ? "Give a reason." : "";
}
