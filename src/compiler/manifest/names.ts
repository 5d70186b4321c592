export const MAX_NAME_LENGTH = 48;

export const CAPABILITY_NAME = /^[a-z][a-z0-9_]{0,47}$/;

/** Search mode's own tools. */
export const RESERVED_TOOL_NAMES: readonly string[] = [
  "search_tools",
  "describe_tool",
  "call_read_tool",
  "call_write_tool",
];

/** The argument names that every host accepts. */
export function isArgumentName(name: string): boolean {
  return /^[\w.-]{1,64}$/.test(name) && name !== "__proto__";
}
