/** The shape of some JSON. Its parts are asked for only when they are shown, so it may be recursive. */
export type Outline =
  /** The name of a scalar type. */
  string | { item: () => Outline | undefined } | { fields: () => [string, Outline][] };

const MAX_DEPTH = 6;
const PLAIN_NAME = /^[\p{L}_$][\p{L}\d_$]*$/u;

/** Prints as many levels as fit, as in `{total:number,rows:[{id:number,owner:{…}}]}`. */
export function printOutline(outline: Outline, limit: number): string {
  let printed = print(outline, 1, limit);
  for (let depth = 2; depth <= MAX_DEPTH && printed.includes("{…}"); depth++) {
    const deeper = print(outline, depth, limit);
    if (deeper.length <= limit) printed = deeper;
    // The first fields of a list's items say more than the wrapper around the list does.
    else return printed.length < limit / 4 ? clip(deeper, limit) : printed;
  }
  return clip(printed, limit);
}

function clip(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, text.lastIndexOf(",", limit - 2) + 1)}…`;
}

/** Stops soon after `limit`, since what is longer is not used. */
function print(outline: Outline, depth: number, limit: number, lists = 0): string {
  if (typeof outline === "string") return outline;
  if ("item" in outline) {
    const item = lists < MAX_DEPTH ? outline.item() : "…";
    return `[${item === undefined ? "" : print(item, depth, limit, lists + 1)}]`;
  }
  if (depth === 0) return "{…}";
  let text = "";
  for (const [name, field] of outline.fields()) {
    if (text.length > limit) break;
    const key = PLAIN_NAME.test(name) ? name : JSON.stringify(name);
    text += `${text && ","}${key}:${print(field, depth - 1, limit - text.length)}`;
  }
  return `{${text}}`;
}
