import type * as z from "zod";
import type { PagingSetting } from "../base/manifest-keys.js";

/** An argument's name, or the keys that lead to a field inside one. */
export type ArgumentPath = string | string[];

/**
 * How to ask an operation for its next page. Paths in the reply are dotted, and start inside any
 * envelope. Where one is absent, the runtime looks in each reply for a field with a usual name.
 */
export interface Paging extends Omit<z.infer<typeof PagingSetting>, "argument" | "sizeArgument"> {
  /** Takes the page number, offset or cursor. With `link`, its value is copied from the URL. */
  argument?: ArgumentPath;
  sizeArgument?: ArgumentPath;
  /** The size that the API uses when it is given none. */
  defaultSize?: number;
}
