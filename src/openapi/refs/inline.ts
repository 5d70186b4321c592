import { isObject, type JsonObject, valueAt } from "../../text/json.js";
import { roleAt, SECTIONS } from "../fields.js";
import { MAX_EXPANSION_BYTES, refuse } from "../limits.js";
import { setOwn } from "../objects.js";
import { pointerOf, type Site, Survey } from "../object-index.js";
import type { Trail } from "../source-map.js";
import { Resolver } from "./resolver.js";

/** A chain longer than this is taken for a cycle, and is then reported as dangling. */
const MAX_ROUNDS = 8;

/** Whether a `$ref` here is replaced by its target, because no later stage would look for one. */
export function isInlined(site: Site, swagger: boolean): boolean {
  if (site.kind === undefined || SECTIONS[site.kind] === undefined) return true;
  if (site.kind === "pathItem") return String(site.parent?.key).endsWith("paths");
  return swagger && site.kind !== "schema";
}

/** Copies in the target of each such `$ref`, and returns a survey of the result. */
export function inlineRefs(
  document: JsonObject,
  first: Survey,
  address: string,
  trail: Trail,
): Survey {
  let survey = first;
  let copiedBytes = 0;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const sites = survey.refs.filter((site) => isInlined(site, "swagger" in document));
    if (sites.length === 0) break;
    const resolver = new Resolver(document, survey, address);
    const bytesBefore = copiedBytes;
    for (const site of sites) {
      const { $ref, ...siblings } = site.node;
      const from = resolver.resolve(String($ref), site);
      const to = pointerOf(site);
      if (from === undefined || !site.parent || `${to}/`.startsWith(`${from}/`)) continue;
      const role = roleAt(from);
      const isSchema = site.kind === "response" && role === "schema";
      // The next survey makes a list of one item.
      const fits = [role, `list of ${role}`].includes(site.kind ?? roleAt(to));
      if (role !== undefined && !fits && !isSchema) continue;
      const text = JSON.stringify(valueAt(document, from) ?? null);
      copiedBytes += text.length;
      if (copiedBytes > MAX_EXPANSION_BYTES) refuse("ref-expansion", trail.locate(to));
      const copy: unknown = JSON.parse(text);

      const merged = isObject(copy) ? { ...copy, ...siblings } : copy;
      setOwn(
        site.parent.node,
        String(site.key),
        isSchema ? { schema: { $ref }, ...siblings } : merged,
      );
      trail.moved(from, to);
    }
    if (copiedBytes === bytesBefore) break;
    trail.endStage();
    survey = new Survey(document, trail);
  }
  return survey;
}
