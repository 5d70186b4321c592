import type { Callee } from "../effects/dispatch.js";
import { evaluate } from "../model/constants.js";
import type { Field } from "../schemas/binder-schemas.js";
import { pagingField } from "./paging.js";
import type { Describers, Handler } from "./types.js";

const STARTS_PAGING = /\bPage(?:Helper|Method)\.(?:start|offset)Page\(/;
const STARTS_UNSEEN = /\bstartPage\(\s*\)/;
const PARAMETER = /\bgetParameter\w*\(\s*(?:"([^"\\]+)"|([\w.]+))\s*[,)]/g;

/**
 * The paging parameters that the code below a handler takes from the request by itself.
 * `undefined` means that it pages, and that the code which names them is not here.
 */
export function pagingReadBelow(
  { controller, owner, method }: Handler,
  { effects, application: { classpath } }: Describers,
): Field[] | undefined {
  const reached = new Set<Callee>([effects.start(controller, owner, method)]);
  for (const callee of reached) for (const next of effects.calleesOf(callee)) reached.add(next);
  const holds = (pattern: RegExp): boolean =>
    [...reached].some((each) => pattern.test(each.method.body));
  if (!holds(STARTS_PAGING) && !holds(STARTS_UNSEEN)) return [];

  const names = [...reached].flatMap((each) =>
    Array.from(
      each.method.body.matchAll(PARAMETER),
      ([, literal, name = ""]) =>
        literal ?? evaluate({ kind: "name", name }, each.owner.declaration, classpath),
    ),
  );
  const fields = [...new Set(names)].flatMap((name) => pagingField(String(name)) ?? []);
  return fields.length === 0 && holds(STARTS_UNSEEN) ? undefined : fields;
}
