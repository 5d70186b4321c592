/** JSON with each member on its own line down to `depth` levels, and compact below them. */
export function shallowJson(value: unknown, depth: number, indent = ""): string {
  if (depth === 0 || typeof value !== "object" || value === null) return JSON.stringify(value);
  const inner = `${indent}  `;
  const lines: string[] = [];
  if (Array.isArray(value)) {
    if (value.every((item) => typeof item !== "object")) return JSON.stringify(value);
    for (const item of value) lines.push(`${inner}${shallowJson(item ?? null, depth - 1, inner)}`);
    return `[\n${lines.join(",\n")}\n${indent}]`;
  }
  for (const [key, member] of Object.entries(value)) {
    if (member !== undefined)
      lines.push(`${inner}${JSON.stringify(key)}: ${shallowJson(member, depth - 1, inner)}`);
  }
  return lines.length === 0 ? "{}" : `{\n${lines.join(",\n")}\n${indent}}`;
}
