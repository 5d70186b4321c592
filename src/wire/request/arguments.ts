import { ToolError } from "../../base/errors.js";
import { type Fields, own } from "../../base/fields.js";
import type { Parameter } from "../../contract/operation.js";

/** The argument that a parameter reads. A fixed or hidden one reads none. */
export function argumentOf(parameter: Parameter): string | undefined {
  const isOpen = parameter.value === undefined && !parameter.hidden;
  return isOpen ? (parameter.argument ?? parameter.name) : undefined;
}

export function valueOf(parameter: Parameter, wire: Fields): unknown {
  const argument = argumentOf(parameter);
  return argument === undefined ? parameter.value : own(wire, argument);
}

export function parameterError(parameter: Parameter, reason: string): ToolError {
  return new ToolError("INVALID_ARGUMENTS", `${parameter.argument ?? parameter.name} ${reason}.`);
}
