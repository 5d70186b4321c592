import type { Server } from "../plan/server.js";
import type { Finding, Locate, RawFinding, Rule } from "./finding.js";
import { checkArguments, checkDateTexts } from "./rules/arguments.js";
import { checkClosedSets } from "./rules/closed-sets.js";
import { checkDescriptions } from "./rules/descriptions.js";
import { checkHosts } from "./rules/hosts.js";
import { checkNames } from "./rules/names.js";
import { checkSafety } from "./rules/safety.js";
import { checkSurface } from "./rules/surface.js";
import { countTokens, type TokenTable } from "./tokens.js";

export interface LintReport {
  toolMode: Server["toolMode"];
  tokens: TokenTable;
  /** Warnings, then notes. */
  findings: Finding[];
}

// What can do harm comes first.
const RULES: Rule[] = [
  checkSafety,
  checkSurface,
  checkHosts,
  checkNames,
  checkDescriptions,
  checkClosedSets,
  checkDateTexts,
  checkArguments,
];

/** Judges a server as hosts and models see it. Without `locate`, findings have no location. */
export function lintServer(server: Server, locate?: Locate): LintReport {
  const place = ({ severity, code, message, fix, at }: RawFinding): Finding => ({
    severity,
    code,
    capability: at[0] === "api" ? undefined : at[1],
    message,
    fix,
    location: locate?.(at),
  });
  const findings = RULES.flatMap((rule) =>
    Array.from(rule(server), place).sort((a, b) => lineOf(a) - lineOf(b)),
  );
  return {
    toolMode: server.toolMode,
    tokens: countTokens(server),
    findings: findings.toSorted((a, b) => Number(isWarning(b)) - Number(isWarning(a))),
  };
}

export function isWarning({ severity }: Finding): boolean {
  return severity === "warning";
}

function lineOf({ location }: Finding): number {
  return location?.line ?? 0;
}
