import { isObject } from "../../base/json.js";
import { textOf } from "./node.js";

const BLANK = /[{}]/;
const VARIABLE = /(\/?)\{([^{}]*)\}/g;

/**
 * The first server that can be called, with its variables at their defaults and no trailing slash.
 * It stays relative when there is no `base` to resolve it against.
 */
export function serverUrl(servers: unknown, base?: string): string | undefined {
  const urls = expanded(servers).flatMap((url) =>
    BLANK.test(url) ? [] : (absolute(url, base) ?? []),
  );
  return (urls.find(isAbsolute) ?? urls[0])?.replace(/\/+$/, "");
}

/** The first server with a variable that has no default, such as `https://{tenant}.example.com`. */
export function openTemplate(servers: unknown): string | undefined {
  return expanded(servers).find((url) => BLANK.test(url));
}

export function pathOfServer(url = ""): string | undefined {
  return url.replace(/^(?:[^/]*\/\/)?[^/]*|\/+$/g, "") || undefined;
}

export function isAbsolute(url: string): boolean {
  return /^https?:\/\//i.test(url);
}

function expanded(servers: unknown): string[] {
  return (Array.isArray(servers) ? servers : [])
    .filter(isObject)
    .map((server) => expand(textOf(server.url) ?? "/", server.variables));
}

function expand(template: string, variables: unknown): string {
  return template.replace(VARIABLE, (whole: string, slash: string, name: string) => {
    const variable =
      isObject(variables) && Object.hasOwn(variables, name) ? variables[name] : undefined;
    if (!isObject(variable)) return whole;
    const value: unknown =
      variable.default ?? (Array.isArray(variable.enum) ? variable.enum[0] : undefined);
    if (typeof value !== "string" && typeof value !== "number") return whole;
    // In `host/{basePath}`, the default often brings a slash of its own.
    return String(value).startsWith("/") ? String(value) : `${slash}${value}`;
  });
}

function absolute(url: string, base: string | undefined): string | undefined {
  // Specs often give a host with no scheme, which would otherwise pass for a relative path.
  const isBareHost = /^(localhost|[\w-]+(\.[\w-]+)*\.[a-z]{2,}|\d+(\.\d+){3})(:\d+)?(\/|$)/i.test(
    url,
  );
  const candidate = isBareHost ? `//${url}` : url;
  const isLocal = /^\/\/(localhost|127\.)/.test(candidate);
  const anchor =
    base ?? (candidate.startsWith("//") ? `${isLocal ? "http" : "https"}://host` : undefined);
  if (anchor === undefined && !/^[a-z][\w+.-]*:/i.test(candidate)) {
    return `/${candidate.replace(/^\.?\/|^\.$/, "")}`;
  }
  if (!URL.canParse(candidate, anchor)) return undefined;
  const { protocol, origin, pathname } = new URL(candidate, anchor);
  return /^https?:$/.test(protocol) ? origin + pathname : undefined;
}
