import { memoize } from "../../../base/lazy.js";
import type { JsonObject } from "../../../base/json.js";
import type { Application } from "../application.js";
import { bootVersionOf } from "../boot-version.js";
import { annotationsOf, inheritedAnnotations, named } from "../model/annotations.js";
import type { JavaClass } from "../syntax.js";
import { jsonValues } from "./enums.js";
import { jsonLibraryOf } from "./json-library.js";

// Before 2.13, Jackson writes an enum's `@JsonValue` code but reads a number as a position, so
// that `LOW(1)` comes back as the second constant, with no error. Every version reads `"1"` rightly.

/** The enums whose codes this application would read as other constants. */
export const misreadEnums = memoize(
  (application: Application): ReadonlySet<JavaClass> => new Set(findMisread(application)),
);

export function codesAsText(schema: JsonObject): JsonObject {
  return { ...schema, type: "string", enum: [schema.enum].flat().map(String) };
}

function findMisread(application: Application): JavaClass[] {
  const { classpath } = application;
  if (!mayHaveOldJackson(application) || jsonLibraryOf(application).name !== "jackson") return [];
  return classpath.classesMentioning(/\benum\s/).filter((type) => {
    if (type.kind !== "enum") return false;
    const readsItself =
      named(inheritedAnnotations(type, classpath), "JsonDeserialize") ??
      type.methods.find((method) => named(annotationsOf(method, type, classpath), "JsonCreator"));
    const codes = readsItself ? [] : jsonValues(type, classpath);
    return codes.every(Number.isInteger) && codes.some((code, position) => code !== position);
  });
}

/** Boot 2.6 brought Jackson 2.13. */
function mayHaveOldJackson(application: Application): boolean {
  const { major = 3, minor = 0 } = bootVersionOf(application) ?? {};
  return major < 2 || (major === 2 && minor < 6);
}
