import type { JsonObject } from "../../../base/json.js";
import type { Classpath } from "../model/classpath.js";
import { evaluate } from "../model/constants.js";
import { shapeOf } from "../model/library.js";
import { type DeclaredType, hierarchy, isDeclared, resolveType } from "../model/types.js";
import type { Method } from "../syntax.js";

const PUT = /\bput\(\s*(?:"(\w+)"|([A-Z_]+))\s*,\s*(\w*)/g;

/** The keys that a Map subclass puts into itself. That is how RuoYi's AjaxResult gets `code` and `msg`. */
export function mapKeys(type: DeclaredType, classpath: Classpath): JsonObject | undefined {
  const keys = hierarchy(type, classpath)
    .filter(isDeclared)
    .flatMap((owner) =>
      [...owner.declaration.constructors, ...owner.declaration.methods].flatMap((method) =>
        keysPutBy(method, owner, classpath),
      ),
    );
  return keys.length > 0 ? Object.fromEntries(keys) : undefined;
}

function keysPutBy(
  { body, parameters }: Method,
  owner: DeclaredType,
  classpath: Classpath,
): [string, JsonObject][] {
  return [...body.matchAll(PUT)].flatMap(
    ([, literal, name = "", value]): [string, JsonObject][] => {
      const key = literal ?? evaluate({ kind: "name", name }, owner.declaration, classpath);
      const given = parameters.find((parameter) => parameter.name === value);
      const shape = given && shapeOf(resolveType(given.type, owner, classpath), classpath);
      return typeof key === "string" ? [[key, shape?.kind === "scalar" ? shape.schema : {}]] : [];
    },
  );
}
