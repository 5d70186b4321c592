import { type ReadResourceResult, ResourceNotFoundError } from "@modelcontextprotocol/server";
import type { Requester } from "../core/call.js";
import type { Downloads } from "../core/capabilities/downloads.js";
import { type Resources, noSuchResource } from "../core/capabilities/resources.js";
import { refusal } from "../core/capability.js";
import type { Invoke } from "../core/invoke.js";
import { documentContents, fileContents } from "./content.js";
import { protocolError, valueOrThrow } from "./failure.js";

interface Sources {
  invoke: Invoke;
  resources: Resources;
  downloads: () => Promise<Downloads>;
}

/** Answers `resources/read`. */
export async function readResource(
  { invoke, resources, downloads }: Sources,
  uri: string,
  requester: Requester,
): Promise<ReadResourceResult> {
  const found = resources.find(uri);
  const invoked =
    !found && uri.startsWith("download:///")
      ? await invoke((await downloads()).capability(uri), { uri }, requester, {
          encode: ({ bytes, mediaType }) => [fileContents(uri, bytes, mediaType)],
        })
      : await invoke(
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
