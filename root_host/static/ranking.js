// How well the palette's results match what was typed.

/** The least score of a match by the title's own words. */
export const TITLED = 2;

/** @param {string} text */
const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
/** @type {(text: string) => string[]} */
const wordsOf = (text) => text.match(/[\p{L}\p{N}]+/gu) ?? [];

/**
 * 3 for the very start of the title, 2 for all the words in it, 1 for its initials or with the detail's help.
 * @param {{title: string, detail?: string}} result
 * @param {string} query
 */
export function score({ title, detail = "" }, query) {
  const [text, wanted] = [fold(title), fold(query)];
  // Only from the start of a word, or "lin" would mean "Billing" as much as "Lin Chen".
  const holds = (/** @type {string[]} */ words) => wordsOf(wanted).every((start) => words.some((word) => word.startsWith(start)));
  if (text.startsWith(wanted)) return 3;
  if (!wordsOf(wanted).length) return 0;
  if (holds(wordsOf(text))) return TITLED;
  const initials = wordsOf(text).map((word) => word[0]).join("");
  return Number(initials === wanted || holds(wordsOf(`${text} ${fold(detail)}`)));
}

/**
 * Groups with a match by title come first, and otherwise keep their order. Each leads with its best.
 * @template {{group: string, title: string, detail?: string}} T
 * @param {T[]} results
 * @param {string} query
 */
export function ranked(results, query) {
  const groups = [...Map.groupBy(results, (result) => result.group).values()];
  for (const group of groups) group.sort((a, b) => score(b, query) - score(a, query));
  const titled = (/** @type {T[]} */ [best]) => Number(score(best, query) >= TITLED);
  return groups.sort((a, b) => titled(b) - titled(a)).flat();
}
