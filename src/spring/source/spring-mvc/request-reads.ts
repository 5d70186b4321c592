import type { Callee } from "../effects/dispatch.js";
import type { Classpath } from "../model/classpath.js";
import { evaluate } from "../model/constants.js";
import type { Field } from "../schemas/binder-schemas.js";
import { FILE_SCHEMA } from "../schemas/values.js";
import { ruoYiPagingIn, pagingField } from "./paging.js";
import type { Describers, Handler, Input } from "./types.js";

// What a handler takes from the request by itself, and no signature shows.

const REQUEST = String.raw`\b(?:req|\w*[rR]equest(?:\(\))?)\.`;
const PARAMETER = new RegExp(
  String.raw`(?:${REQUEST}|\bServletUtils\.)getParameter(\w*)\(\s*"([^"\\]+)"\s*[,)]`,
  "g",
);
const RAW_BODY = new RegExp(
  String.raw`${REQUEST}(?:get(?:InputStream|Reader)\(|(?:inputStream|reader)\b)`,
);
const OWN_CALL = /(?<![\w.])(?:(?:this|super)\.)?([a-z]\w*)\(/g;

/** `declared` is what the signature binds. A body is inferred only where that has none. */
export function inputsReadBy(
  handler: Handler,
  declared: Input[],
  mayHaveBody: boolean,
  describers: Describers,
): Input[] {
  const code = codeOf(handler, describers.application.classpath);
  const parameters = [...code.matchAll(PARAMETER)].map(([, variant, name = ""]) => ({
    name,
    schema:
      variant === "Values" ? { type: "array", items: { type: "string" } } : { type: "string" },
    required: false,
  }));
  const query = [...pagingOf(handler, code, describers), ...parameters].map((field): Input => ({
    ...field,
    source: "query",
  }));
  const hasBody = declared.some(({ source }) => source === "body" || source === "part");
  return mayHaveBody && !hasBody ? [...query, ...bodyReadIn(code, handler)] : query;
}

/** A `startPage()` is taken for RuoYi's, unless its own code shows other names. */
function pagingOf(handler: Handler, code: string, describers: Describers): Field[] {
  const assumed = ruoYiPagingIn(code);
  const found = pagingReadBelow(handler, describers);
  if (!found && assumed.length === 0) {
    describers.application.classpath.warn({
      code: "java-hidden-paging",
      message: `${handler.controller.name}.${handler.name} pages its result, and the source does not show which parameters choose the page. A call gives only the first.`,
      fix: "Add them under the tool's args in mcp.yaml, as in `pageNum: { in: query, type: integer, optional: true }`.",
      location: handler.location,
    });
  }
  const isRuoYi = found?.every(({ name }) => assumed.some((each) => each.name === name)) ?? true;
  return isRuoYi ? assumed : (found ?? []);
}

/** The handler's body, and those of the helpers that it calls in its class and superclasses. */
function codeOf({ controller, body }: Handler, classpath: Classpath): string {
  const called = new Set([...body.matchAll(OWN_CALL)].map(([, name]) => name));
  const helpers = classpath
    .ancestry(controller)
    .flatMap(({ methods }) => methods)
    .filter(({ name }) => called.has(name));
  return [body, ...helpers.map((method) => method.body)].join("\n");
}

function bodyReadIn(code: string, { parameters }: Handler): Input[] {
  const types = parameters.map(({ type }) => type.name).join();
  if (/\bMultipart\w*Request\b/.test(`${types} ${code}`)) {
    const parts = [...code.matchAll(/\.getFile(s?)\(\s*"([^"\\]+)"\s*\)/g)].map(
      ([, many, name = ""]) => filePart(name, many === "s"),
    );
    if (parts.length > 0) return parts;
    // These take the files whatever their parts are called.
    if (/\.get(?:(?:Multi)?FileMap|FileNames)\(/.test(code)) return [filePart("file", false)];
  }
  if (!RAW_BODY.test(code)) return [];
  const schema = { type: "string", description: "The raw body, which the handler parses itself." };
  return [{ name: "", source: "body", schema, required: false, mediaType: "text/plain" }];
}

function filePart(name: string, isList: boolean): Input {
  const schema = isList ? { type: "array", items: { ...FILE_SCHEMA } } : { ...FILE_SCHEMA };
  return { name, source: "part", schema, required: true };
}

const STARTS_PAGING = /\bPage(?:Helper|Method)\.(?:start|offset)Page\(/;
const STARTS_UNSEEN = /\bstartPage\(\s*\)/;
const ANY_PARAMETER = /\bgetParameter\w*\(\s*(?:"([^"\\]+)"|([\w.]+))\s*[,)]/g;

/**
 * The paging parameters that the code below a handler takes from the request by itself.
 * `undefined` means that it pages, and that the code which names them is not here.
 */
function pagingReadBelow(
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
      each.method.body.matchAll(ANY_PARAMETER),
      ([, literal, name = ""]) =>
        literal ?? evaluate({ kind: "name", name }, each.owner.declaration, classpath),
    ),
  );
  const fields = [...new Set(names)].flatMap((name) => pagingField(String(name)) ?? []);
  return fields.length === 0 && holds(STARTS_UNSEEN) ? undefined : fields;
}
