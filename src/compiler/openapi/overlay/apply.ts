import { pathToFileURL } from "node:url";
import {
  BaseResolver,
  bundleDocument,
  createConfig,
  type Document,
  Source,
} from "@redocly/openapi-core";
import { type JsonValue, query } from "jsonpath-rfc9535";
import { type Diagnostic, throwOnErrors } from "../../diagnostics/diagnostic.js";
import { isObject, type JsonObject } from "../../../base/json.js";
import type { Overlay } from "./read.js";

/** The newest version, whose rules include the older ones'. */
const VERSION = "1.2.0";

/** Applies overlays to `document` in place, and returns the warnings. An invalid action throws. */
export async function applyOverlays(
  document: JsonObject,
  address: string,
  overlays: readonly Overlay[],
): Promise<Diagnostic[]> {
  const diagnostics = overlays.flatMap((overlay) => overlay.diagnostics);
  const steps = overlays.flatMap((overlay) =>
    overlay.value.actions.map((action, index) => ({
      action,
      overlay,
      at: `/actions/${index}`,
      source: new Source(pathToFileURL(overlay.path).href, ""),
    })),
  );

  // Redocly is silent about a target that matches nothing. It asks for each overlay just before it
  // applies it, so giving it one action at a time lets us look at the document in between.
  const resolver = new (class extends BaseResolver {
    override async resolveDocument<T>(_: string | null, index: string): Promise<Document<T>> {
      const { action, overlay, at, source } = steps[Number(index)] as (typeof steps)[number];
      const idle = idleReason(document, action);
      if (idle) diagnostics.push({ ...idle, severity: "warning", location: overlay.locate(at) });
      return { source, parsed: { ...overlay.value, overlay: VERSION, actions: [action] } as T };
    }
  })();
  const { problems } = await bundleDocument({
    document: { source: new Source(address, ""), parsed: document },
    config: await createConfig({}),
    // With no types to walk, it leaves every `$ref` to our own resolver.
    types: { Root: { properties: {} } },
    externalRefResolver: resolver,
    overlays: steps.map((_, index) => String(index)),
  });
  for (const { message, location } of problems) {
    const step = steps.find(({ source }) => source === location[0]?.source);
    diagnostics.push({
      severity: "error",
      code: "invalid-overlay",
      message,
      fix: "A target is a JSONPath of RFC 9535, such as $.paths['/pets'].get.",
      location: step?.overlay.locate(step.at),
    });
  }
  throwOnErrors(diagnostics);
  return diagnostics;
}

function idleReason(
  document: JsonObject,
  action: unknown,
): Pick<Diagnostic, "code" | "message" | "fix"> | undefined {
  if (!isObject(action) || typeof action.target !== "string") return undefined;
  if (action.remove !== true && !["update", "copy", "$ref"].some((key) => key in action)) {
    return {
      code: "idle-overlay-action",
      message: "This action does nothing.",
      fix: "Give it `update`, `copy` or `remove: true`.",
    };
  }
  try {
    if (query(document as JsonValue, action.target).length > 0) return undefined;
  } catch {
    // Redocly reports the syntax error.
    return undefined;
  }
  return {
    code: "unmatched-overlay-target",
    message: `The target ${action.target} matches nothing, so this action was not applied.`,
    fix: "Correct or remove it. For a running service or Java source, `mcpkiln openapi` shows the document.",
  };
}
