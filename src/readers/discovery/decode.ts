const MAX_LAYERS = 3;
const BASE64_OF_JSON = /^(ey|ew)[\w+/\s=-]+$/;

/**
 * Undoes what a service's own message converter does to springdoc's bytes: Jackson writes them as
 * a base64 string, and fastjson as a string of JSON or a list of numbers.
 */
export function peel(bytes: Uint8Array): Uint8Array {
  let current = bytes;
  for (let layer = 0; layer < MAX_LAYERS; layer++) {
    const inner = peelOnce(new TextDecoder().decode(current).trim());
    if (!inner) break;
    current = inner;
  }
  return current;
}

function peelOnce(text: string): Uint8Array | undefined {
  if (BASE64_OF_JSON.test(text)) return Buffer.from(text, "base64");
  if (!/^("|\[\s*123\s*,)/.test(text)) return undefined;
  try {
    return Buffer.from(JSON.parse(text) as string);
  } catch {
    return undefined;
  }
}
