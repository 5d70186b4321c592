import { parsePath, pathBelow } from "../../../base/dotted-path.js";
import { resolve } from "../../api/schema/inspect.js";
import type { Property } from "../../api/schema/schema.js";
import { suggest } from "../../diagnostics/suggest.js";
import type { ArgumentOverride } from "../../manifest/fields.js";
import type { CapabilityEntry } from "../../manifest/manifest.js";
import { isArgumentName } from "../../manifest/names.js";
import type { Body } from "../../../contract/operation.js";
import type { EntryScope } from "../context.js";
import { nameSlots, usableWireName } from "./naming.js";
import { rewriteProperty, changesRules, applyKeywords } from "./keywords.js";
import { originOf, type Slot } from "./slots.js";
import { fallbackValue, fixedValue, isFixing } from "./values.js";
import { type FromEnvironment, isFromEnvironment } from "../../../wire/request/environment.js";

export interface Overridden {
  /** Fixed values below the top level of the body. */
  nestedFixed: NonNullable<Body["fixed"]>;
  /** The spec's schema of the body no longer describes what is valid. */
  bodyRulesChanged: boolean;
  variables: FromEnvironment[];
  /** The slots that the entry hides, fixes or narrows. */
  curated: Set<Slot>;
}

/** Names the slots and applies an entry's `args` and `only` to them, adding slots for added parameters. */
export function applyOverrides(
  scope: EntryScope,
  slots: Slot[],
  { args = {}, only }: Pick<CapabilityEntry, "args" | "only">,
): Overridden {
  const targets = new Map<string, Slot>();
  const entries = Object.entries(args);
  for (const [key, override] of entries) {
    const slot =
      override.from !== undefined || override.in
        ? placedSlot(scope, slots, key, override)
        : undefined;
    if (slot) targets.set(key, slot);
  }
  settleNames(scope, slots, only !== undefined);

  const result: Overridden = {
    nestedFixed: [],
    bodyRulesChanged: false,
    variables: [],
    curated: new Set(),
  };
  for (const [key, override] of entries) {
    const isPlaced = override.from !== undefined || override.in;
    const slot = targets.get(key) ?? (isPlaced ? undefined : slotNamed(slots, key));
    const owner =
      slot ?? (isPlaced ? undefined : overrideNested(scope, slots, key, override, result));
    if (owner && changesRules(override)) result.curated.add(owner);
    if (owner && override.segments !== undefined) setSegments(scope, key, slot, override.segments);
    if (!slot) continue;

    const { schema, required } = overridden(scope, key, override, slot);
    Object.assign(slot, { schema, required, hidden: override.hidden });
    if (isFixing(override)) slot.fixed = { value: fixedValue(scope, key, override, schema) };
    if (override.fallback !== undefined) {
      slot.fallback = fallbackValue(scope, key, override.fallback, schema);
      Object.assign(slot, { schema: { ...schema, default: slot.fallback }, required: false });
    } else if (slot.place === "path" && !required) {
      scope.error({
        at: ["args", key],
        code: "invalid-override",
        message: `"${key}" is part of the path, so it cannot be optional.`,
        fix: "Remove `optional`, or fix it with `value`.",
      });
    }
  }
  if (only) for (const slot of hideOthers(scope, slots, only)) result.curated.add(slot);
  result.bodyRulesChanged = [...result.curated].some(({ place }) => place === "body");
  const fixed = [...slots.map((slot) => slot.fixed), ...result.nestedFixed];
  return { ...result, variables: fixed.map((each) => each?.value).filter(isFromEnvironment) };
}

/** Hides the optional arguments that `only` does not name, and returns them. */
function hideOthers(scope: EntryScope, slots: Slot[], only: string[]): Slot[] {
  const offered = only.map((key, index) => {
    const slot = slotNamed(slots, key);
    if (!slot) {
      scope.error({
        at: ["only", index],
        code: "unknown-argument",
        message: `\`only\` names "${key}", but the operation has no such argument.`,
        fix:
          suggest(
            key,
            slots.flatMap(({ name }) => name ?? []),
          ) ??
          "Remove it. To leave out a field inside an argument, give it `hidden: true` under `args`.",
      });
    }
    return slot;
  });
  const others = slots.filter((slot) => !slot.required && !slot.fixed && !offered.includes(slot));
  for (const slot of others) {
    slot.hidden = true;
    if (slot.fallback === undefined) continue;
    scope.error({
      at: ["only"],
      code: "invalid-override",
      message: `\`only\` leaves out "${slot.name}", so its fallback would never be sent.`,
      fix: "Add it to `only`, or fix it with `value`.",
    });
  }
  return others;
}

function setSegments(scope: EntryScope, key: string, slot: Slot | undefined, on: boolean): void {
  if (slot?.parameter?.in !== "path") {
    scope.error({
      at: ["args", key, "segments"],
      code: "invalid-override",
      message: `"${key}" is not part of the path, so it has no segments.`,
      fix: "Remove `segments`.",
    });
  } else if (on || slot.parameter.style === "segments") {
    slot.parameter = { ...slot.parameter, style: on ? "segments" : undefined };
  }
}

function slotNamed(slots: Slot[], key: string): Slot | undefined {
  return slots.find(({ name }) => name === key) ?? slots.find(({ wireName }) => wireName === key);
}

/** The slot that `from` names, or the one that `in` adds. It takes the override's key as its name. */
function placedSlot(
  scope: EntryScope,
  slots: Slot[],
  key: string,
  override: ArgumentOverride,
): Slot | undefined {
  const at = ["args", key];
  const wanted = override.from ?? key;
  const origin =
    override.in && !wanted.startsWith(`${override.in}.`) ? `${override.in}.${wanted}` : wanted;
  const byWireName = slots.filter(({ wireName }) => wireName === origin);
  let slot =
    slots.find((each) => originOf(each) === origin) ??
    (byWireName.length === 1 ? byWireName[0] : undefined);

  if (!slot && override.in) {
    if (override.in === "body" && slots.some((each) => originOf(each) === "body")) {
      scope.error({
        at,
        code: "invalid-override",
        message: `"${key}" cannot be added to a body that is one argument.`,
        fix: "Describe the whole body under `args.body` instead.",
      });
      return undefined;
    }
    const schema = { kind: "string", pointer: scope.pointer(...at) } as const;
    slot = {
      place: override.in,
      wireName: origin.slice(override.in.length + 1),
      schema,
      required: !("default" in override),
    };
    slots.push(slot);
  }
  if (!slot) {
    scope.error({
      at: [...at, "from"],
      code: "unknown-argument",
      message: `the operation has no "${wanted}" for "${key}" to stand for.`,
      fix: suggest(wanted, slots.map(originOf)),
    });
  } else if (slot.name !== undefined) {
    scope.error({
      at,
      code: "invalid-override",
      message: `"${key}" and "${slot.name}" both stand for ${originOf(slot)}.`,
      fix: "Keep one of the two.",
    });
  } else if (isArgumentName(key)) {
    slot.name = key;
  } else if (override.from !== undefined && !isFixing(override)) {
    scope.error({
      at,
      code: "invalid-name",
      message: `hosts refuse the argument name "${key}".`,
      fix: "Use up to 64 letters, digits, dots, dashes and underscores, all ASCII.",
    });
  }
  return slot;
}

function settleNames(scope: EntryScope, slots: Slot[], hidesNewcomers: boolean): void {
  const { section, name } = scope;
  for (const { slot, name: alias, rival } of nameSlots(slots, scope.previous?.origins)) {
    if (!rival || (hidesNewcomers && !slot.required)) continue;
    const from = originOf(slot);
    const diagnostic = scope.error({
      code: "argument-collision",
      message: `the new ${from} collides with ${originOf(rival)}, which is the argument "${usableWireName(slot)}".`,
      fix: `Give the newcomer an alias under args, as \`${alias}: { from: ${from} }\`. \`mcpkiln generate --adopt\` does so.`,
    });
    scope.planning.amendments.push({ kind: "collision", section, name, alias, from, diagnostic });
  }
}

function overridden<T extends Pick<Property, "schema" | "required">>(
  scope: EntryScope,
  key: string,
  override: ArgumentOverride,
  target: T,
): T {
  const required = override.optional === undefined ? target.required : !override.optional;
  const sources = ["value", "env", "fallback"].filter((each) => each in override);
  if (override.hidden && "fallback" in override) sources.push("hidden");
  if (sources.length > 1) {
    scope.error({
      at: ["args", key],
      code: "invalid-override",
      message: `"${key}" has ${sources.join(" and ")}, which exclude each other.`,
      fix: "Keep one. `value` and `env` fix an argument, and `fallback` leaves it open.",
    });
  }
  if (override.hidden && required && !isFixing(override)) {
    scope.error({
      at: ["args", key, "hidden"],
      code: "invalid-override",
      message: `"${key}" is required, so it cannot be hidden.`,
      fix: "Give it a fixed `value` instead.",
    });
  }
  const { kind } = resolve(target.schema, scope.planning.schemas);
  if (
    override.encode &&
    ((kind !== "string" && kind !== "any") ||
      (override.type ?? "string") !== "string" ||
      override.enum ||
      override.dates)
  ) {
    scope.error({
      at: ["args", key, "encode"],
      code: "invalid-override",
      message: `"${key}" is not free text, so it cannot be encoded.`,
      fix: "Put `encode` on a string, such as `files.content` inside a list.",
    });
  }
  return {
    ...target,
    required,
    schema: applyKeywords(scope.planning, target.schema, override, scope.pointer("args", key)),
  };
}

/** Applies an override whose key is a dotted path into an argument, and returns that argument's slot. */
function overrideNested(
  scope: EntryScope,
  slots: Slot[],
  key: string,
  override: ArgumentOverride,
  result: Overridden,
): Slot | undefined {
  const at = ["args", key];
  const whole = parsePath(key);
  const slot = slots.find(({ name }) => name && pathBelow(whole, name)?.length);
  if (!slot?.name) {
    const suggestion = suggest(
      key,
      slots.flatMap(({ name }) => name ?? []),
    );
    scope.error({
      at,
      code: "unknown-argument",
      message: `there is an override for "${key}", but the operation has no such argument.`,
      fix: `${suggestion ?? ""} If it is gone, remove the override. If the spec leaves it out, add \`in: query\`.`.trim(),
    });
    return undefined;
  }

  if ("fallback" in override) {
    scope.error({
      at: [...at, "fallback"],
      code: "invalid-override",
      message: `"${key}" is inside an argument, and only a whole argument takes a fallback.`,
      fix: `Give the fallback to "${slot.name}".`,
    });
  }
  const isFixed = isFixing(override);
  if (isFixed && slot.place !== "body") {
    scope.error({
      at,
      code: "invalid-override",
      message: `"${key}" is inside a parameter, and only a body takes a nested fixed value.`,
      fix: `Fix the whole of "${slot.name}", or add the field as a parameter with \`in\`.`,
    });
    return undefined;
  }
  const path = pathBelow(whole, slot.name) ?? [];
  const { schemas } = scope.planning;
  let value: unknown;
  const rewritten = rewriteProperty(slot.schema, path, schemas, (property) => {
    const changed = overridden(scope, key, override, property);
    if (isFixed) value = fixedValue(scope, key, override, changed.schema);
    return isFixed || override.hidden ? undefined : changed;
  });
  if ("missing" in rewritten) {
    scope.error({
      at,
      code: "unknown-argument",
      message: `there is an override for "${key}", but the argument has no "${rewritten.missing}".`,
      fix: suggest(rewritten.missing, rewritten.known) ?? "Remove the override.",
    });
    return undefined;
  }
  slot.schema = rewritten.schema;
  // An open object would let the model set a hidden field by its own name.
  if (isFixed || (override.hidden && slot.place === "body"))
    result.nestedFixed.push({
      path: slot.wireName === undefined ? path : [slot.wireName, ...path],
      value: isFixed ? value : undefined,
    });
  return slot;
}
