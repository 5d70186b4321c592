import { counted } from "../../base/plural.js";
import { tell } from "../terminal.js";
import type { Budget } from "./caller.js";

const LOG_EVERY_MS = 10_000;

/** Goes through items and shows how far it is: on one line in a terminal, and now and then in a log. */
export function* withProgress<Item>(
  label: string,
  items: readonly Item[],
  budget: Budget,
): Iterable<Item> {
  const { stderr } = process;
  let toldAt = performance.now();
  try {
    for (const [index, item] of items.entries()) {
      const line = `${label}: ${index} of ${items.length}, after ${counted(budget.requests, "request")}`;
      if (stderr.isTTY) stderr.write(`\u001b[K${line}\r`);
      else if (performance.now() - toldAt > LOG_EVERY_MS) {
        tell(`${line}.`);
        toldAt = performance.now();
      }
      yield item;
    }
  } finally {
    if (stderr.isTTY) stderr.write("\u001b[K");
  }
}
