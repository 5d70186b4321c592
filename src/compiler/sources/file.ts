import { resolve } from "node:path";
import { assembleSource } from "../openapi/assemble.js";
import { parseSpec } from "../openapi/parse.js";
import { readBytes } from "../openapi/read-file.js";
import { type Reader, warnOfIgnoredGroup } from "./reader.js";

/** Reads a spec from a JSON or YAML file. */
export const reader: Reader = {
  async read(location, options) {
    const parsed = parseSpec(await readBytes(resolve(options.cwd, location), location), location);
    const origin = { kind: "file", location, overlays: options.overlays } as const;
    const source = await assembleSource(parsed, origin, options);
    return warnOfIgnoredGroup(source, location, options.group);
  },
};
