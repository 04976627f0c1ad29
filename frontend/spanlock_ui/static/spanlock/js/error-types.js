/** ERRANT's error types in words. */

/** @type {Record<string, string>} */
const OPERATIONS = { M: "missing", U: "unnecessary", R: "wrong" };
/** @type {Record<string, string>} */
const CATEGORIES = {
  ADJ: "adjective",
  "ADJ:FORM": "adjective form",
  ADV: "adverb",
  CONJ: "conjunction",
  CONTR: "contraction",
  DET: "article or determiner",
  MORPH: "word form",
  NOUN: "noun",
  "NOUN:INFL": "plural form",
  "NOUN:NUM": "singular or plural",
  "NOUN:POSS": "possessive",
  ORTH: "capitals or spaces",
  OTHER: "wording",
  PART: "particle",
  PREP: "preposition",
  PRON: "pronoun",
  PUNCT: "punctuation",
  SPELL: "spelling",
  VERB: "verb",
  "VERB:FORM": "verb form",
  "VERB:INFL": "verb ending",
  "VERB:SVA": "subject–verb agreement",
  "VERB:TENSE": "verb tense",
  WO: "word order",
};
/** Those that read badly as an operation and a category. @type {Record<string, string>} */
const WHOLE = {
  UNK: "marked as an error",
  "M:OTHER": "missing words",
  "U:OTHER": "unnecessary words",
  "M:VERB:TENSE": "missing helping verb",
  "U:VERB:TENSE": "unnecessary helping verb",
  "M:VERB:FORM": "missing part of a verb",
  "U:VERB:FORM": "unnecessary part of a verb",
  "R:NOUN:NUM": "singular or plural",
  "R:VERB:SVA": "subject–verb agreement",
};

/** `M:PRON` is “missing pronoun”. A corpus's own type stays as it is. @param {string} type */
function inWords(type) {
  const [operation, ...parts] = type.split(":");
  if (Object.hasOwn(WHOLE, type)) return WHOLE[type];
  if (!Object.hasOwn(OPERATIONS, operation) || !parts.length) return type;
  const category = parts.join(":");
  return `${OPERATIONS[operation]} ${CATEGORIES[category] ?? category}`;
}

/** @param {string} types A lock's types, with spaces between them. */
export const typesInWords = (types) => types.split(" ").map(inWords).join(", ");
