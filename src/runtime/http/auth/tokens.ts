import { createHmac, randomBytes } from "node:crypto";
import * as z from "zod";
import type { App } from "../../mcp/app.js";
import type { Caller, Environment } from "../../base/caller.js";
import { SettingsError } from "../../../contract/errors.js";
import { readList } from "../settings.js";
import type { Verifier } from "./authenticator.js";

const SHORT_TOKEN = 16;

const Claims = z.record(z.string(), z.record(z.string(), z.unknown()));

/** Checks the static tokens of `MCP_TOKENS`. A caller may have several, so that they can rotate. */
export function createTokenVerifier(app: App): Verifier {
  const entries = readPairs(app.env, "MCP_TOKENS", "caller:token");
  if (entries.length === 0) throw new SettingsError('MCP_TOKENS has no "caller:token" in it.');
  const names = entries.map(([name]) => name);
  const callerNamed = readNamedCallers(app.env, names);

  // Under a key that nobody else knows, the time a look-up takes says nothing about any token.
  const key = randomBytes(32);
  const digest = (token: string): string => createHmac("sha256", key).update(token).digest("hex");

  const callers = new Map<string, Caller>();
  for (const [index, [name, token]] of entries.entries()) {
    app.addSecret(token);
    const place = `Entry ${index + 1} of MCP_TOKENS`;
    if (!/^[!-~]+$/.test(token)) {
      throw new SettingsError(`${place} has a token that is not printable ASCII without spaces.`);
    }
    if (/\$\{.*\}|^\$\(.*\)$/.test(token)) {
      throw new SettingsError(`${place} holds a variable that was never expanded. Set it.`);
    }
    if (callers.has(digest(token))) {
      throw new SettingsError(`${place} repeats a token. Give each caller its own.`);
    }
    callers.set(digest(token), callerNamed(name));
  }
  if (entries.some(([, token]) => token.length < SHORT_TOKEN)) {
    app.log.warn(`A token in MCP_TOKENS is under ${SHORT_TOKEN} characters, so easy to guess.`);
  }

  return {
    kind: "tokens",
    hasManyCallers: new Set(names).size > 1,
    verify: (token) => Promise.resolve(callers.get(digest(token)) ?? "The token is not known."),
  };
}

/** Callers who bring no scopes or claims have those in `MCP_SCOPES` and `MCP_CLAIMS`, or none. */
export function readNamedCallers(env: Environment, names: string[]): (name: string) => Caller {
  const scopes = readPairs(env, "MCP_SCOPES", "caller:scope scope");
  const claims = readClaims(env);
  for (const [variable, entries] of Object.entries({ MCP_SCOPES: scopes, MCP_CLAIMS: claims })) {
    const stranger = entries.find(([name]) => !names.includes(name));
    if (stranger) {
      throw new SettingsError(
        `${variable} names "${stranger[0]}", who is not a caller. ` +
          'Use a name from MCP_TOKENS or, on a server without tokens, "anonymous".',
      );
    }
  }
  return (id) => {
    const granted = scopes.flatMap(([name, list]) => (name === id ? list.split(/\s+/) : []));
    return {
      id,
      ...(!granted.includes("*") && { scopes: granted }),
      claims: { sub: id, ...claims.find(([name]) => name === id)?.[1] },
    };
  };
}

/** Splits each entry at its first colon. Errors never quote an entry: it may be a bare token. */
function readPairs(env: Environment, variable: string, form: string): [string, string][] {
  return readList(env, variable).map((entry, index) => {
    const [, name, value] = /^([^:]+?)\s*:\s*(.+)$/s.exec(entry) ?? [];
    if (name && value) return [name, value];
    throw new SettingsError(`Entry ${index + 1} of ${variable} is not in the form "${form}".`);
  });
}

function readClaims(env: Environment): [string, Record<string, unknown>][] {
  try {
    return Object.entries(Claims.parse(JSON.parse(env["MCP_CLAIMS"]?.trim() || "{}")));
  } catch {
    throw new SettingsError('MCP_CLAIMS must be JSON such as {"alice":{"tenant":"north"}}.');
  }
}
