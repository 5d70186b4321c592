import type { Dialects } from "../../compiler/dialects/dialect.js";
import type { ReadOptions, Source } from "../../compiler/openapi/source.js";
import { type Readers, readWith } from "../../compiler/sources/read.js";
import { spring } from "../../spring/dialect/spring.js";

// The one place where the compiler is given what is known of particular frameworks.

export const DIALECTS = { spring } satisfies Dialects;

const READERS: Readers = {
  file: [async () => (await import("../../compiler/sources/reader.js")).fileReader],
  folder: [async () => (await import("../../spring/source/reader.js")).sourceReader],
  url: [
    async () => {
      const { urlReader } = await import("../../compiler/sources/url.js");
      return urlReader((await import("../../spring/discovery/locations.js")).correctionAt);
    },
    async () => (await import("../../spring/discovery/reader.js")).serviceReader,
  ],
};

/** Reads a spec file, a spec URL, a running service or a folder of Spring source. Throws `KilnError`. */
export function readSource(location: string, options: ReadOptions): Promise<Source> {
  return readWith(READERS, location, options);
}
