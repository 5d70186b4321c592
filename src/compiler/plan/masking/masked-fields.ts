import { NameRules } from "../../../wire/field-names.js";
import type { CapabilityPlan, Server } from "../server.js";
import { fieldsOf } from "./redaction.js";

/** Gives the fields of a capability, among those that its schemas name, that the model does not see. */
export function maskedFields({
  redact,
  schemas,
}: Server): (capability: CapabilityPlan) => string[] {
  if (!redact?.everywhere?.length) return () => [];
  const rules = new NameRules(redact.everywhere, { described: redact.described });
  return (capability) => {
    const names = new Set(fieldsOf([capability], schemas).map(({ name }) => name));
    return [...names].filter((name) => rules.find(name)).sort();
  };
}
