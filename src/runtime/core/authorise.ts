import { type Caller, StepUpError } from "../base/caller.js";
import type { Access, ToolListing } from "../../contract/catalog.js";
import { ToolError } from "../../base/errors.js";
import type { Settings } from "../base/settings.js";

/** Resources and prompts have no `definition`. */
export type Guarded = Access & Partial<Pick<ToolListing, "definition">>;

/** What the operator has switched off for everyone. */
export type Restrictions = Pick<Settings, "readOnly" | "tags">;

/** Why the caller may not use a capability, if they may not. Listing and use both go by this. */
function obstacle(
  capability: Guarded,
  caller: Caller,
  restrictions: Restrictions,
): string | undefined {
  const { tags } = restrictions;
  const { definition } = capability;
  const writes = definition ? !definition.annotations.readOnlyHint : capability.writes;
  if (restrictions.readOnly && writes) {
    return "it can change data, and this server runs with MCP_READ_ONLY";
  }
  if (tags && !capability.tags?.some((tag) => tags.has(tag.toLowerCase()))) {
    return "it is outside the tags in MCP_TAGS";
  }
  const granted = caller.scopes;
  const missing = granted && capability.scopes?.filter((scope) => !isGranted(scope, granted));
  if (!missing?.length) return undefined;
  return `the caller lacks the ${missing.length > 1 ? "scopes" : "scope"} ${missing.join(", ")}`;
}

/** `claims:*` covers all that starts with `claims:`. A bare name covers nothing: `email` is not `email:send`. */
function isGranted(scope: string, granted: readonly string[]): boolean {
  return granted.some(
    (each) => each === scope || (/.[:./]\*$/.test(each) && scope.startsWith(each.slice(0, -1))),
  );
}

export function isAllowed(
  capability: Guarded,
  caller: Caller,
  restrictions: Restrictions,
): boolean {
  return obstacle(capability, caller, restrictions) === undefined;
}

export function authorise(
  name: string,
  capability: Guarded,
  caller: Caller,
  restrictions: Restrictions,
): void {
  const reason = obstacle(capability, caller, restrictions);
  if (reason === undefined) return;
  const message = `${name} is not available: ${reason}.`;
  const hint = "Tell the user, who can ask the server's operator for access.";
  const { scopes } = capability;
  throw scopes && isAllowed(capability, { ...caller, scopes }, restrictions)
    ? new StepUpError("FORBIDDEN", message, { scopes }, { hint })
    : new ToolError("FORBIDDEN", message, { hint });
}
