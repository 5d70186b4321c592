import { type ReadResourceResult, ResourceNotFoundError } from "@modelcontextprotocol/server";
import type { Requester } from "../core/call.js";
import { type Resources, noSuchResource } from "../core/capabilities/resources.js";
import { refusal } from "../core/capability.js";
import type { Invoke } from "../core/invoke.js";
import { documentContents } from "./content.js";
import { protocolError, valueOrThrow } from "./failure.js";

/** Answers `resources/read`. */
export async function readResource(
  { invoke, resources }: { invoke: Invoke; resources: Resources },
  uri: string,
  requester: Requester,
): Promise<ReadResourceResult> {
  const found = resources.find(uri);
  const invoked = await invoke(
    found ? resources.capability(found) : refusal("resource", "unknown", noSuchResource()),
    found?.args ?? { uri },
    requester,
    { encode: documentContents },
  );
  const contents = valueOrThrow(invoked, (failed) => {
    if (failed.error.code !== "NOT_FOUND") return protocolError(failed);
    const shown = failed.call.masking.masker("message").maskUri(uri);
    return new ResourceNotFoundError(
      shown,
      `Resource not found: ${shown}. ${failed.failure.error}`,
    );
  });
  return { contents };
}
