/** Swagger 2 keeps these at its root. */
const OLD_NAMES: Record<string, string> = {
  schemas: "definitions",
  securitySchemes: "securityDefinitions",
};

/**
 * The JSONPath of a place in the upgraded document. An overlay meets the spec as it is written,
 * which a snapshot does not keep, so the path fits both Swagger 2 and OpenAPI 3.
 */
export function overlayTarget(keys: string[]): string {
  const quoted = (key: string): string => `'${key.replace(/['\\]/g, "\\$&")}'`;
  const steps = (path: string[]): string =>
    path.map((key) => (/^(?:0|[1-9]\d?)$/.test(key) ? `[${key}]` : `[${quoted(key)}]`)).join("");
  const [root, section = "", ...rest] = keys;
  const names = [section, OLD_NAMES[section] ?? []].flat().map(quoted).join(",");
  const [start, path] = root === "components" ? [`$..[${names}]`, rest] : ["$", keys];
  const content = path.findIndex((key, at) => key === "content" && path[at + 2] === "schema");
  if (content < 0) return start + steps(path);
  return `${start}${steps(path.slice(0, content))}..${steps(path.slice(content + 2))}`;
}
