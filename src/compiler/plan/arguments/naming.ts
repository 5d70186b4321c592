import { isArgumentName } from "../../manifest/names.js";
import { sortedBy } from "../../../base/order.js";
import { originOf, type Slot } from "./slots.js";

/** Which slot keeps a name that several want, unless an earlier run has settled it. */
const PRIORITY: Slot["place"][] = ["path", "body", "query", "querystring", "header", "cookie"];

/** A name given to resolve a clash. The manifest records it, since a spec change could alter it. */
export interface Alias {
  slot: Slot;
  name: string;
  /** The name it wanted belongs to an argument that agents already use. */
  rival?: Slot;
}

/**
 * Names every slot that has no name yet. `previous` holds the origins of the last run, by argument:
 * an argument keeps the name it had.
 */
export function nameSlots(slots: Slot[], previous: Record<string, string> = {}): Alias[] {
  const holders = new Map(
    slots.flatMap((slot) => (slot.name === undefined ? [] : [[slot.name, slot] as const])),
  );
  const formerNames = new Map(Object.entries(previous).map(([name, origin]) => [origin, name]));
  const isKnown = (slot: Slot): boolean => formerNames.has(originOf(slot));
  const hasAlternative = slots.some((slot) => slot.isAlternative);
  const claim = (slot: Slot, name: string): void => {
    slot.name = name;
    holders.set(name, slot);
  };

  const waiting = sortedBy(
    slots.filter((slot) => slot.name === undefined && !slot.fixed && !slot.hidden),
    (slot) => {
      const name = usableWireName(slot);
      const held = formerNames.get(originOf(slot)) === name;
      return `${Number(!held)}${Number(name !== (slot.wireName ?? "body"))}${PRIORITY.indexOf(slot.place)}${Number(!slot.isAlternative)}`;
    },
  );
  const contested = waiting.filter((slot) => {
    const name = usableWireName(slot);
    if (name === undefined || holders.has(name)) return true;
    claim(slot, name);
    return false;
  });

  return sortedBy(contested, (slot) => String(Number(!isKnown(slot)))).map((slot) => {
    const plain = usableWireName(slot);
    const holder = plain === undefined ? undefined : holders.get(plain);
    const former = formerNames.get(originOf(slot));
    const stem =
      `${slot.wireName === undefined ? "request" : slot.place}_${plain ?? "field"}`.slice(0, 60);
    let name = former !== undefined && !holders.has(former) ? former : stem;
    for (let count = 2; holders.has(name); count++) name = `${stem}_${count}`;
    claim(slot, name);
    // A field is no newcomer if agents already give it inside the body's text.
    const isNew =
      !isKnown(slot) && !(slot.place === "body" && formerNames.has("body") && hasAlternative);
    return { slot, name, rival: holder && isKnown(holder) && isNew ? holder : undefined };
  });
}

/** The slot's own name reduced to the characters that hosts accept. Undefined if none is left. */
export function usableWireName({ wireName = "body" }: Pick<Slot, "wireName">): string | undefined {
  if (isArgumentName(wireName)) return wireName;
  const cleaned = wireName
    .replace(/[<>]=?|!=/g, (sign) => `_${COMPARISONS[sign]}`)
    .normalize("NFKD")
    .replace(/\p{M}|\]/gu, "")
    .replace(/[^\w.-]+/g, "_")
    .replace(/^[_.-]+|[_.-]+$/g, "")
    .slice(-64);
  return /[a-z]/i.test(cleaned) ? cleaned : undefined;
}

const COMPARISONS: Record<string, string> = {
  "<": "lt",
  "<=": "lte",
  ">": "gt",
  ">=": "gte",
  "!=": "ne",
};
