import { mediaKind } from "../api/media-type.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { apisOf } from "../../wire/apis.js";
import { apiPath } from "../manifest/manifest.js";
import type { ParsedManifest } from "../manifest/parse.js";
import type { ResourcePlan } from "./server.js";

/** Warns of valid settings that have no effect because of another setting. */
export function unusedSettingWarnings(
  { manifest, locate }: ParsedManifest,
  resources: readonly ResourcePlan[],
): Diagnostic[] {
  const warnings: Omit<Diagnostic, "severity">[] = [];
  const { redact } = manifest;
  for (const [name, api] of apisOf(manifest)) {
    if (!api.repairs || api.dialect || typeof api.envelope === "string") continue;
    const path = [...apiPath(name), "repairs"];
    warnings.push({
      code: "idle-repairs",
      message: `${path.join(".")} has no effect, since the API has no dialect.`,
      fix: "Add `dialect: spring`, or remove `repairs`.",
      location: locate(path),
    });
  }
  if (redact?.everywhere?.length) {
    for (const { name, mimeType, text, handler, allowBinary = redact.allowBinary } of resources) {
      if (
        allowBinary ||
        handler ||
        text !== undefined ||
        mediaKind(mimeType ?? "text/plain") !== "binary"
      )
        continue;
      warnings.push({
        code: "binary-refused",
        message: `${name}: reading it will be refused, since redact.everywhere cannot mask ${mimeType}.`,
        fix: "Set `allowBinary: true` on it to let it through unmasked, or remove the resource.",
        location: locate(["resources", name]),
      });
    }
  }
  return warnings.map((warning) => ({ severity: "warning", ...warning }));
}
