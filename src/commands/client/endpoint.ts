import { fail } from "../../compiler/diagnostics/diagnostic.js";
import { isUrl } from "../../compiler/input/url.js";

/** Reads `--url`. A fault never echoes it, since it may hold a password. */
export function parseEndpoint(url: string): URL {
  if (isUrl(url) && URL.canParse(url)) return new URL(url);
  return fail({
    code: "invalid-url",
    message: "--url is not an http:// or https:// URL.",
    fix: "For example: --url http://127.0.0.1:3000/mcp",
  });
}
