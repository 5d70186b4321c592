import { fail, type Location } from "../../diagnostics/diagnostic.js";
import type { JsonObject } from "../../../base/json.js";

export type Version = "2.0" | "3.0" | "3.1" | "3.2";

/** Reads the version however it was typed (`3`, `3.0`, `v3.0.1`), and writes it back in full. */
export function normaliseVersion(
  document: JsonObject,
  locate: (pointer: string) => Location,
): Version {
  const key = document.openapi == null ? "swagger" : "openapi";
  const written = String(document[key]);
  const [, major, minor = "0"] = /^\s*v?(\d+)(?:\.(\d+))?/i.exec(written) ?? [];
  const version = `${major}.${minor}`;
  if (version !== "2.0" && version !== "3.0" && version !== "3.1" && version !== "3.2") {
    fail({
      code: "unsupported-version",
      message: `The version ${JSON.stringify(written.slice(0, 20))} is not one that mcpkiln reads.`,
      fix: "Give a Swagger 2.0 or an OpenAPI 3.0, 3.1 or 3.2 document.",
      location: locate(`/${key}`),
    });
  }
  delete document[version === "2.0" ? "openapi" : "swagger"];
  if (version === "2.0") document.swagger = version;
  else document.openapi = `${version}.0`;
  return version;
}
