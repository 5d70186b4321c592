// Compares the record that a write takes with the one that its read gives.
import { nonEmpty } from "../../../base/json.js";
import type { Envelope } from "../../../contract/api-settings.js";
import type { Variants } from "../../../contract/operation.js";
import { isPassword } from "../../../wire/service-masks.js";
import { objectView, requestObject, resolve } from "../../api/schema/inspect.js";
import type { NamedSchemas, Property, Schema } from "../../api/schema/schema.js";

/** Below this depth a stored value is carried as it is, and its schema is not compared. */
const DEEPEST = 4;

/** The fields of the record in a read's whole reply. Undefined when the spec does not list them. */
export function recordFields(
  reply: Schema | undefined,
  envelope: Envelope | false | undefined,
  schemas: NamedSchemas,
): Property[] | undefined {
  const fields = reply && recordFieldsOf(reply, schemas);
  if (!envelope || !fields?.some(({ name }) => name === envelope.field)) return fields;
  const { field, message, code, data, ignore = [] } = envelope;
  const wrapper = [field, message, code, data, ...ignore];
  const beside = fields.filter(({ name }) => !wrapper.includes(name));
  const payload = fields.find(({ name }) => name === data);
  // A record may have a `code` or a `status` of its own.
  if (!payload) return fields.some(({ name }) => name === message) ? beside : fields;
  const inside = recordFieldsOf(payload.schema, schemas);
  return inside && [...inside, ...beside];
}

/** The fields of an object, or of all the objects in a union. */
export function recordFieldsOf(schema: Schema, schemas: NamedSchemas): Property[] | undefined {
  const properties =
    objectView(schema, "reply", schemas)?.object.properties ?? branchesOf(schema, schemas)?.flat();
  return properties?.length ? properties : undefined;
}

/** The fields of each member of a union of objects. */
function branchesOf(schema: Schema, schemas: NamedSchemas): Property[][] | undefined {
  const outer = resolve(schema, schemas);
  const parts = outer.kind === "intersection" ? outer.members : [outer];
  const union = parts.map((part) => resolve(part, schemas)).find(({ kind }) => kind === "union");
  if (union?.kind !== "union") return undefined;
  const branches = union.members.flatMap((member) => {
    const object = objectView(member, "reply", schemas)?.object;
    return object ? [object.properties] : [];
  });
  const shared = parts.flatMap((part) => {
    const object = resolve(part, schemas);
    return object.kind === "object" ? object.properties : [];
  });
  return branches.length > 1 ? branches.map((branch) => [...branch, ...shared]) : undefined;
}

/** The unions of objects in a record, outside its lists. */
export function variantsIn(schema: Schema, schemas: NamedSchemas, path: string[] = []): Variants[] {
  if (path.length >= DEEPEST - 1) return [];
  const inner = (recordFieldsOf(schema, schemas) ?? []).flatMap((field) =>
    variantsIn(field.schema, schemas, [...path, field.name]),
  );
  const branches = branchesOf(schema, schemas);
  if (!branches) return inner;
  const union = resolve(schema, schemas);
  const stated = (union.kind === "union" ? union.members : []).flatMap((member) =>
    member.kind === "ref" && member.tag ? [member.tag.property] : [],
  );
  // Without a discriminator, a tag is a field that is an enum in every branch, with no value in two.
  const implied = (branches[0] ?? []).filter(({ name }) => {
    const values = branches.flatMap((branch) => {
      const target = resolve(fieldNamed(branch, name, schemas) ?? schema, schemas);
      return target.kind === "enum" ? target.values : [undefined];
    });
    return !values.includes(undefined) && new Set(values).size === values.length;
  });
  const tags = [...new Set([...stated, ...implied.map(({ name }) => name)])];
  const names = branches.map((branch) => branch.map(({ name }) => name));
  return [{ path, tags: nonEmpty(tags), branches: names }, ...inner];
}

/** A field of a record by name. A form's or a query's name may be a path, such as `address.city`. */
export function fieldNamed(
  fields: readonly Property[],
  name: string,
  schemas: NamedSchemas,
): Schema | undefined {
  const whole = fields.find((each) => each.name === name);
  const [first, ...rest] = name.split(".");
  if (whole || rest.length === 0) return whole?.schema;
  const parent = fields.find((each) => each.name === first);
  return (
    parent && fieldNamed(recordFieldsOf(parent.schema, schemas) ?? [], rest.join("."), schemas)
  );
}

/** Compares what a write takes with what a read gives, field by field. */
export class RecordComparison {
  /** The paths that the write has and the read cannot fill. */
  readonly gaps: string[][] = [];
  /** The record's own fields that the read does not give as the write takes them. */
  readonly unread: string[] = [];
  /** The paths that the read has and the write does not take. */
  readonly extras: string[][] = [];
  readonly #schemas: NamedSchemas;
  readonly #isSettled: (path: string) => boolean;

  /** `isSettled` says that the manifest has decided about a dotted path, so it is no gap. */
  constructor(schemas: NamedSchemas, isSettled: (path: string) => boolean) {
    this.#schemas = schemas;
    this.#isSettled = isSettled;
  }

  /** The write's field as an argument: optional if the read fills it, and otherwise as it was. */
  field(
    written: Property,
    read: readonly Property[],
    parents: readonly string[] = [],
    entered: readonly string[] = [],
  ): Property {
    const path = [...parents, written.name];
    const stored = fieldNamed(read, written.name, this.#schemas);
    if (!stored || !this.#isSameKind(written.schema, stored)) {
      if (stored) this.extras.push(path);
      if (parents.length === 0) this.unread.push(written.name);
      this.#noteGap(written, path);
      return written;
    }
    const schema = this.#inside(written.schema, stored, path, entered);
    // A default would suggest that leaving the field out resets it.
    const plain = schema.default === undefined ? schema : { ...schema, default: undefined };
    return !written.required && plain === written.schema
      ? written
      : { ...written, schema: plain, required: false };
  }

  /** Notes a field that no read is known to give. An object that is given in part loses its own fields. */
  unknown(written: Property): void {
    this.#noteGap(written, [written.name]);
    // A read gives a file's address at most.
    if (resolve(written.schema, this.#schemas).kind === "file") {
      this.extras.push([written.name]);
      this.unread.push(written.name);
    }
    const inner = requestObject(written.schema, this.#schemas)?.object.properties ?? [];
    // An object with an id refers to another record, so its other fields are not this one's to lose.
    if (inner.some(({ name }) => name === "id" || name === `${written.name}Id`)) return;
    for (const field of inner) this.#noteGap(field, [written.name, field.name]);
  }

  #noteGap({ name, schema }: Property, path: string[]): void {
    const isExempt = isPassword(name) && resolve(schema, this.#schemas).kind !== "boolean";
    if (!isExempt && !this.#isSettled(path.join("."))) this.gaps.push(path);
  }

  /** Notes the fields of a read that a write with these fields does not take. */
  noteExtras(written: Schema, read: readonly Property[], parents: readonly string[] = []): void {
    const taken = requestObject(written, this.#schemas)?.object;
    if (!taken) return;
    const own = resolve(written, this.#schemas);
    const declared = own.kind === "object" ? own.properties : [];
    // An open object takes any field, except one that it declares as read-only.
    const candidates = taken.additional ? declared : [...read, ...declared];
    for (const name of new Set(candidates.map((property) => property.name))) {
      if (!taken.properties.some((each) => each.name === name))
        this.extras.push([...parents, name]);
    }
  }

  #inside(written: Schema, read: Schema, path: string[], entered: readonly string[]): Schema {
    const name = written.kind === "ref" ? written.name : undefined;
    if (path.length >= DEEPEST || (name !== undefined && entered.includes(name))) return written;
    const within = name === undefined ? entered : [...entered, name];
    const [target, source] = [resolve(written, this.#schemas), resolve(read, this.#schemas)];
    if (target.kind === "array" && source.kind === "array") {
      // A list is replaced whole, so its items keep their required fields.
      this.#inside(target.items, source.items, path, within);
      return written;
    }
    const stored = recordFieldsOf(read, this.#schemas);
    const own = requestObject(target, this.#schemas)?.object.properties;
    if (target.kind !== "object" || !stored || !own) return written;
    this.noteExtras(target, stored, path);
    const properties = own.map((property) => this.field(property, stored, path, within));
    const isSame = properties.every((property, index) => property === own[index]);
    return isSame ? written : { ...target, properties, bases: undefined };
  }

  /** Roles that are read as objects and written as ids cannot be carried over. */
  #isSameKind(written: Schema, read: Schema, depth = 0): boolean {
    const [target, source] = [resolve(written, this.#schemas), resolve(read, this.#schemas)];
    if (target.kind === "array" && source.kind === "array")
      return depth >= DEEPEST || this.#isSameKind(target.items, source.items, depth + 1);
    const [wanted, given] = [kindOf(target), kindOf(source)];
    return wanted !== "file" && (wanted === undefined || given === undefined || wanted === given);
  }
}

/** Services read numbers and text as each other, so all scalars are one kind. */
function kindOf({ kind }: Schema): string | undefined {
  if (["string", "number", "boolean", "enum"].includes(kind)) return "scalar";
  return ["object", "array", "file"].includes(kind) ? kind : undefined;
}
