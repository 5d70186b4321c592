import type { ApiOperation } from "../../api/api.js";
import { routePathOf } from "../../api/selector.js";
import { words } from "../../../base/case.js";
import { translatePath } from "../../../base/lexicon/lexicon.js";
import { memoize } from "../../../base/lazy.js";
import { singular } from "../../../base/singular.js";

/** Words of a path that say nothing about the resource. */
export const BOILERPLATE = /^(api|apis|rest|v\d+\w*|json|do)$/;

/** The operationId's words, without the suffixes that frameworks add. Empty for an opaque id. */
export const idWords = memoize(({ operationId = "", method, route }: ApiOperation): string[] => {
  const fastApiSuffix = `${routePathOf(route).replace(/\W/g, "_")}_${method.toLowerCase()}`;
  const id = (
    operationId.endsWith(fastApiSuffix) ? operationId.slice(0, -fastApiSuffix.length) : operationId
  )
    .replace(/(_\d+)+$/, "")
    .replace(/Using(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|TRACE)(_?\d+)?$/, "");
  const isOpaque =
    /^[\da-f-]{16,}$/i.test(id) ||
    /^(op|operation|method|api|endpoint|path|id)?[-_]?\d+$/i.test(id);
  const isForeign = /[^\p{Script=Latin}\P{L}]/u.test(id);
  const isSpringDataRest = /^\w+(Resource|Reference(Id)?|Search)-\w+-[a-z]+$/.test(id);
  return isOpaque || isForeign || isSpringDataRest
    ? []
    : words(id).filter((word) => word !== "controller");
});

/** The route's path, less any address that an export left before it. */
export function namingPath({ route, path }: ApiOperation): string {
  return route.endsWith(path) && path !== "/" ? path : routePathOf(route);
}

/** Every word of the path outside its parameters. */
export const pathWords = memoize((operation: ApiOperation): string[] => {
  return words(
    translatePath(namingPath(operation))
      .replace(/\{[^}]*\}/g, " ")
      .replaceAll("*", " any "),
  );
});

/** The words of each path segment. OData writes `/Ports('{Code}')` for `/Ports/{Code}`. */
export const segments = memoize((operation: ApiOperation): string[][] =>
  segmentWords(namingPath(operation).replace(/\([^()]*\{[^()]*\)/g, "/{key}")),
);

/** A segment before a parameter names one item, so it is made singular. */
export function segmentWords(path: string): string[][] {
  const parts = translatePath(path).split("/");
  return parts
    .map((part, index) => {
      const own = words(part.replace(/\{[^}]*\}/g, " ")).filter((word) => !BOILERPLATE.test(word));
      const namesOne = parts[index + 1]?.startsWith("{");
      return own.map((word, at) => (namesOne && at === own.length - 1 ? singular(word) : word));
    })
    .filter((segment) => segment.length > 0);
}
