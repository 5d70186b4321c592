import type { ApiSettings } from "../../../contract/api-settings.js";
import { sendsJson } from "../../../wire/request/body.js";
import type { ApiOperation, ApiParameter } from "../../api/api.js";
import { isOnlyNull, isReadOnlySchema, requestObject, resolve } from "../../api/schema/inspect.js";
import type { NamedSchemas, ObjectSchema, Schema } from "../../api/schema/schema.js";
import type { ToolEntry } from "../../manifest/manifest.js";
import { changesRules } from "./keywords.js";

/** A place in the request that one argument fills. */
export interface Slot {
  place: ApiParameter["in"] | "body";
  /** Its name upstream. Absent for a body that is one argument. */
  wireName?: string;
  parameter?: ApiParameter;
  schema: Schema;
  required: boolean;
  /** The argument's name, once settled. */
  name?: string;
  fixed?: { value: unknown };
  /** Sent when a call leaves the argument out. */
  fallback?: unknown;
  hidden?: boolean;
  /** The whole body as text, which stands in for the slots of its fields. */
  isAlternative?: boolean;
}

export interface Slots {
  slots: Slot[];
  /** The body, when its properties are the arguments. */
  spread?: { object: ObjectSchema; exact: boolean };
}

export function originOf({ place, wireName }: Slot): string {
  return wireName === undefined ? place : `${place}.${wireName}`;
}

/** The operation's parameters and body as slots, less the headers that configuration sends. */
export function slotsOf(
  operation: ApiOperation,
  schemas: NamedSchemas,
  settings?: ApiSettings,
): Slots {
  const configured = configuredHeaders(settings);
  const slots = operation.parameters
    .filter(
      (parameter) =>
        parameter.in !== "header" || !configured.includes(parameter.name.toLowerCase()),
    )
    .map((parameter): Slot => ({
      place: parameter.in,
      wireName: parameter.name,
      parameter,
      schema: writable(parameter.schema, schemas),
      required: parameter.required,
      fixed: parameter.fixed,
    }));

  const { body } = operation;
  if (!body) return { slots };
  const spread = requestObject(body.schema, schemas);
  if (!spread) {
    const schema = writable(body.schema, schemas);
    return { slots: [...slots, { place: "body", schema, required: body.required }] };
  }
  const fields = spread.object.properties.map(({ name, schema, required }): Slot => ({
    place: "body",
    wireName: name,
    schema,
    // A form cannot send null, so a field that allows only null must not be required.
    required: required && (sendsJson(body.mediaType) || !isOnlyNull(schema, schemas)),
  }));
  return { slots: [...slots, ...fields], spread };
}

/** `readOnly` applies only to properties, so a parameter or body with such a schema is still sent. */
function writable(schema: Schema, schemas: NamedSchemas): Schema {
  return isReadOnlySchema(schema, schemas)
    ? { ...resolve(schema, schemas), readOnly: undefined }
    : schema;
}

function configuredHeaders({ auth, headers = {} }: ApiSettings = {}): string[] {
  const credential =
    auth && ("name" in auth ? auth.name : "header" in auth ? auth.header : undefined);
  return [...Object.keys(headers), ...(credential ? [credential] : [])].map((name) =>
    name.toLowerCase(),
  );
}

// An XML body can be given in two ways: as its fields, or as text in the one argument `body`.

/** An entry that fixes or constrains `body` itself leaves only the text. */
export function withChosenBody(operation: ApiOperation, { args = {} }: ToolEntry): ApiOperation {
  const { body } = operation;
  const choosesText = Object.entries(args).some(
    ([key, override]) =>
      (override.from ?? key) === "body" &&
      !override.in &&
      !override.hidden &&
      changesRules(override),
  );
  if (!body?.text || !choosesText) return operation;
  return { ...operation, body: { ...body, schema: body.text, text: undefined, xml: undefined } };
}

/** Adds the slot for the text, beside those of the fields. */
export function addTextSlot({ body }: ApiOperation, { slots, spread }: Slots): Slot | undefined {
  if (!body?.text || !spread) return undefined;
  const slot: Slot = { place: "body", schema: body.text, required: false, isAlternative: true };
  slots.push(slot);
  return slot;
}
