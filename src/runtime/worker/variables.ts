import { SettingsError } from "../../base/errors.js";
import { lackedByWorkers } from "../../conventions/variables.js";
import type { Environment } from "../base/caller.js";
import { variableValueOf } from "../base/variable-reader.js";

/** A Worker's variables as text. Wrangler also gives numbers, lists and objects, beside its bindings. */
export function textVariables(bindings: object): Environment {
  const entries = Object.entries(bindings).flatMap(([name, value]: [string, unknown]) => {
    if (["string", "number", "boolean"].includes(typeof value) || Array.isArray(value))
      return [[name, String(value)]];
    const isJson = value && Object.getPrototypeOf(value) === Object.prototype;
    return isJson ? [[name, JSON.stringify(value)]] : [];
  });
  return Object.fromEntries(entries) as Environment;
}

/** A setting that would be ignored must stop the start, since its operator relies on it. */
export function refuseUnsupported(env: Environment): void {
  for (const [name, value] of Object.entries(env)) {
    const lack = variableValueOf(value) && lackedByWorkers(name);
    if (lack) throw new SettingsError(`${name} is set, but a Worker has no ${lack}. Remove it.`);
  }
}
