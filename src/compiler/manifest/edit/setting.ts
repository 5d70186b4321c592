import { isMap, isScalar, parseDocument } from "yaml";
import { yamlText } from "../print.js";

/** Sets one text value outside the three sections. Where the key exists, every other byte is kept. */
export function setSetting(
  text: string,
  path: readonly (string | number)[],
  value: string,
): string {
  const document = parseDocument(text);
  const node = document.getIn(path, true);
  const parent = document.getIn(path.slice(0, -1), true);
  if (isScalar(node) && node.range && !node.type?.startsWith("BLOCK") && node.value !== null) {
    const written = isMap(parent) && parent.flow ? JSON.stringify(value) : yamlText(value);
    return text.slice(0, node.range[0]) + written + text.slice(node.range[1]);
  }

  const first = isMap(parent) && node === undefined ? parent.items[0]?.key : undefined;
  if (isMap(parent) && isScalar(first) && first.range) {
    const [start] = first.range;
    const lineStart = text.slice(text.lastIndexOf("\n", start) + 1, start);
    const lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
    const added = parent.flow
      ? `${JSON.stringify(value)}, `
      : `${yamlText(value)}${lineEnd}${lineStart}`;
    return `${text.slice(0, start)}${path.at(-1)}: ${added}${text.slice(start)}`;
  }
  document.setIn(path, value);
  return document.toString({ lineWidth: 0 });
}
