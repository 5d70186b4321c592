import { memoizeByText } from "./lazy.js";

/** A good guess at the singular of a lower-case English noun. A change here can rename a tool. */
export const singular = memoizeByText((word): string => {
  if (word.length < 4 || /(ss|us|is|series|news|goods|alias)$/.test(word)) return word;
  if (/(movies|cookies|caches)$/.test(word)) return word.slice(0, -1);
  if (/(ch|sh|x|ss|status|alias)es$/.test(word)) return word.slice(0, -2);
  return word.replace(/ies$/, "y").replace(/s$/, "");
});
