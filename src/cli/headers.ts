import { fail } from "../compiler/diagnostics/diagnostic.js";

const HEADER = /^\s*([\w!#$%&'*+.^`|~-]+)\s*[:=][ \t]*([\t\x20-\x7e\x80-\xff]*?)\s*$/;

/** Reads `--header "Name: value"` flags. A fault never echoes the flag, which may hold a secret. */
export function parseHeaders(flags: readonly string[] = []): Record<string, string> {
  const headers = new Map<string, string>();
  for (const [index, flag] of flags.entries()) {
    const [, given, value] = HEADER.exec(flag) ?? [];
    if (given === undefined || value === undefined) {
      fail({
        code: "invalid-header",
        message: `--header number ${index + 1} is not a valid HTTP header.`,
        fix: 'Write it in quotes, in ASCII and on one line: --header "Authorization: Bearer <token>"',
      });
    }
    const name = given.toLowerCase();
    const earlier = headers.get(name);
    const separator = name === "cookie" ? "; " : ", ";
    headers.set(name, earlier === undefined ? value : earlier + separator + value);
  }
  return Object.fromEntries(headers);
}
