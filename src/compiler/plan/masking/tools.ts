import { isFields } from "../../../base/fields.js";
import type { JsonSchema, Redaction } from "../../../contract/catalog.js";
import { NameRules, simplify } from "../../../wire/field-names.js";
import { comparableName } from "../../../wire/private-names.js";
import type { NamedSchemas, Schema } from "../../api/schema/schema.js";
import { objectView, resolve } from "../../api/schema/inspect.js";
import type { BoundOperation, ToolPlan } from "../server.js";
import { type SchemaField, holdsValue } from "./redaction.js";

const SECRET =
  /(?:^|_)(?:(?:access|api|app)?(?:token|key|secret)|credential|password|(?:recovery|backup)_code)s?$|[密秘]钥|令牌/;
const ISSUING =
  /(?:^|_)(?:create|new|add|issue|mint|(?:re)?gen(?:erate)?|rotate|roll|reset|renew|refresh)(?:_|$)|生成|创建|新增|重置|申请/g;
/** These open one step of a task, which the model completes by passing the token on. */
const WORKING =
  /(?:upload|download|csrf|xsrf|captcha|form|preview|page|sync|device|push|card|payment)_?(?:token|key|credential)|uploads?_|上传/;
/** Keys that are published, or that only name something. */
const OPEN_KEY = /(?:ssh|gpg|pgp|public|deploy|translation|i18n|config|object)_?keys?$/;
/** A `token` is often handed on to the next call. These never are. */
const KEPT = /secret|passw|key|_codes?$/;
/** What registering an application gives, along with the application. */
const CLIENT = /(?:^|_)(?:oauth2?|app|application|client|service_account|robot)s?$/;
const SHOWN_ONCE =
  /only (?:be )?(?:\w+ ){0,2}once|once only|only time|(?:not|never) be (?:\w+ ){1,2}again|[仅只].{0,4}一次/i;
/** What the secret itself is called, where the record is known to be one. */
const PLAIN_NAME = /^(?:key|value|sha1|plain(?:text)?|raw(?:key)?|codes|password|secret|token)$/;
const ENVELOPE = /^(?:code|msg|message|success|data)$/;
const UNDESCRIBED = ["key", "secret", "token", "value"];

/** Tells the model which arguments take a token, and marks the tools that issue a masked secret. */
export function planMaskedTools(
  tools: Omit<ToolPlan, "group">[],
  redact: Redaction | undefined,
  schemas: NamedSchemas,
): void {
  const noteTokens = notingTokens(redact);
  const builtIn = new NameRules([], { audience: "result" });
  for (const tool of tools) {
    const { listing } = tool;
    listing.definition.inputSchema = noteTokens(listing.definition.inputSchema);
    listing.issues = issuedSecrets(tool, redact, schemas, builtIn);
  }
}

const NOTE = "Takes the value, or its mtk_ token from an earlier result.";

/** Gives a function that notes in a listed schema where a token is taken, since its pattern and lengths say otherwise. */
function notingTokens(redact: Redaction | undefined): (schema: JsonSchema) => JsonSchema {
  const names = new NameRules(redact?.everywhere ?? [], { ...redact, audience: "result" });
  const own = names.rules.filter(({ style }) => style === "token");
  // A model looks people up by a number, and passes on a key or a token without being told.
  const takesToken = (name: string): boolean => {
    const match = names.find(name);
    const isNumber =
      match?.kind === "number" &&
      match.rule.style === "token" &&
      !/card$/i.test(name.replace(/id_?card$/i, ""));
    return isNumber || own.some((rule) => names.covers(rule, name));
  };

  function note(schema: JsonSchema, name?: string): JsonSchema {
    const { type, properties, items, description } = schema;
    if (isFields(items)) {
      const noted = note(items, name);
      return noted === items ? schema : { ...schema, items: noted };
    }
    if (isFields(properties)) {
      const entries = Object.entries(properties).map(
        ([key, each]) => [key, isFields(each) ? note(each, key) : each] as const,
      );
      if (entries.every(([key, each]) => each === properties[key])) return schema;
      return { ...schema, properties: Object.fromEntries(entries) };
    }
    if (name === undefined || [type].flat().includes("boolean") || !takesToken(name)) return schema;
    return {
      ...schema,
      description:
        typeof description === "string" ? `${description.replace(/[.。]$/, "")}. ${NOTE}` : NOTE,
    };
  }
  return note;
}

/**
 * The masked fields of the secret that a tool exists to issue, if it does. A secret that the
 * request supplies, or that only rides along in some other record, is not issued.
 */
function issuedSecrets(
  { operation, handler, listing }: Omit<ToolPlan, "group">,
  redact: Redaction | undefined,
  schemas: NamedSchemas,
  builtIn: NameRules,
): string[] | undefined {
  // A handler sees the real value, and may well store it.
  if (!operation || handler || operation.source.method === "DELETE") return undefined;
  const subject = subjectOf(operation);
  const { description = "", summary = "", method, path } = operation.source;
  const isSecret = SECRET.test(subject) && !WORKING.test(comparableName(path));
  const fields = operation.reply ? valuesIn(operation.reply, schemas) : [];
  const replied = fields.map(({ name }) => name);
  const texts = [summary, description, ...fields.map(({ schema }) => schema.description)];
  const isShownOnce = method !== "GET" && SHOWN_ONCE.test(texts.join(" "));
  // A short reply that is no record, as at the setup of a second factor, is there for its secret.
  const isBare = replied.length <= 4 && !replied.includes("id");
  const mayIssue = method === "POST" && (CLIENT.test(subject) || isBare);
  if (!isSecret && !isShownOnce && !mayIssue) return undefined;

  const namesSecret = (name: string): boolean =>
    builtIn.find(name)?.kind === "secret"
      ? !WORKING.test(comparableName(name)) &&
        (isSecret || isShownOnce || KEPT.test(comparableName(name)))
      : isSecret && !OPEN_KEY.test(subject) && PLAIN_NAME.test(simplify(name));
  const given = valuesIn(operation.input, schemas)
    .map(({ name }) => name)
    .filter(namesSecret)
    .map(simplify);
  // An envelope says no more of what it holds than an empty schema does.
  const isUndescribed =
    replied.every((name) => ENVELOPE.test(name)) &&
    operation.source.reply.status !== 204 &&
    method === "POST";
  const mustHoldOne =
    isSecret && given.length === 0 && !/password/.test(subject) && !OPEN_KEY.test(subject);
  const described = replied.filter((name) => namesSecret(name) && !given.includes(simplify(name)));
  const issued = isUndescribed && mustHoldOne ? UNDESCRIBED : described;

  const reveal = [...(redact?.reveal ?? []), ...(listing.reveal ?? [])];
  if (issued.length === 0 || (isUndescribed && listing.reveal?.length)) return undefined;
  // One secret that can be seen is enough, as when only the access token of a pair is wanted.
  const shown = new NameRules([], { audience: "result", reveal });
  const isShown = (name: string): boolean =>
    shown.judge(name) === "revealed" || (builtIn.find(name) !== undefined && !shown.find(name));
  return issued.some(isShown) ? undefined : [...new Set(issued)];
}

/** What an operation makes, by its path: `api_keys` of `POST /api-keys/{id}/rotate`. */
function subjectOf({ source: { path, method, summary = "" } }: BoundOperation): string {
  const segments = path.split(/[/:]/).filter((each) => each !== "" && !each.startsWith("{"));
  const ending = comparableName(segments.slice(-2).join("_"));
  const nouns = ending.replace(ISSUING, "_").replace(/^_+|_+$/g, "");
  // `PUT /keys/{id}` edits a key, unless a verb says otherwise.
  const isMaking = nouns !== ending || (method === "POST" && !path.endsWith("}"));
  return isMaking
    ? (/^(?:生成|创建|重置).{0,8}(?:[密秘]钥|令牌)$/.exec(summary)?.[0] ?? nouns)
    : "";
}

/** The fields that hold a value, in a record and in the objects directly inside it. */
function valuesIn(schema: Schema, schemas: NamedSchemas, depth = 0): SchemaField[] {
  const properties =
    objectView(resolve(schema, schemas), "reply", schemas)?.object.properties ?? [];
  return properties.flatMap(({ name, schema: inner }) => {
    if (holdsValue(resolve(inner, schemas))) return { name, schema: inner };
    const isWrapper = properties.length <= 4 || SECRET.test(comparableName(name));
    return depth === 0 && isWrapper ? valuesIn(inner, schemas, 1) : [];
  });
}
