import { objectView, requestObject, resolve } from "../../api/schema/inspect.js";
import type { NamedSchemas, Property, Schema } from "../../api/schema/schema.js";
import type { Envelope } from "../../../contract/api-settings.js";

/** Below this depth a stored value is carried as it is, and its schema is not compared. */
const DEEPEST = 4;

/** The fields of the record in a read's whole reply. Undefined when the spec does not list them. */
export function recordFields(
  reply: Schema | undefined,
  envelope: Envelope | false | undefined,
  schemas: NamedSchemas,
): Property[] | undefined {
  const fields = reply && fieldsOf(reply, schemas);
  if (!envelope || !fields?.some(({ name }) => name === envelope.field)) return fields;
  const { field, message, code, data, ignore = [] } = envelope;
  const wrapper = [field, message, code, data, ...ignore];
  const beside = fields.filter(({ name }) => !wrapper.includes(name));
  const payload = fields.find(({ name }) => name === data);
  // A record may have a `code` or a `status` of its own.
  if (!payload) return fields.some(({ name }) => name === message) ? beside : fields;
  const inside = fieldsOf(payload.schema, schemas);
  return inside && [...inside, ...beside];
}

function fieldsOf(schema: Schema, schemas: NamedSchemas): Property[] | undefined {
  const properties = objectView(schema, "reply", schemas)?.object.properties;
  return properties?.length ? properties : undefined;
}

/** Compares what a write takes with what a read gives, field by field. */
export class RecordComparison {
  /** The paths that the write has and the read cannot fill. */
  readonly gaps: string[] = [];
  /** The paths that the read has and the write does not take. */
  readonly extras: string[][] = [];
  readonly #schemas: NamedSchemas;
  readonly #isSettled: (path: string) => boolean;

  /** `isSettled` says that the manifest has decided about a dotted path, so it is no gap. */
  constructor(schemas: NamedSchemas, isSettled: (path: string) => boolean = () => false) {
    this.#schemas = schemas;
    this.#isSettled = isSettled;
  }

  /** The write's field as an argument: optional if the read fills it, and otherwise required. */
  field(
    written: Property,
    read: readonly Property[],
    parents: readonly string[] = [],
    entered: readonly string[] = [],
  ): Property {
    const path = [...parents, written.name];
    const stored = this.#find(read, written.name);
    if (!stored || !this.#isSameKind(written.schema, stored)) {
      if (stored) this.extras.push(path);
      if (this.#isSettled(path.join("."))) return written;
      this.gaps.push(path.join("."));
      return { ...written, required: true };
    }
    const known = this.gaps.length;
    const schema = this.#inside(written.schema, stored, path, entered);
    const required = this.gaps.length > known;
    // A default would suggest that leaving the field out resets it.
    const plain = schema.default === undefined ? schema : { ...schema, default: undefined };
    return required === written.required && plain === written.schema
      ? written
      : { ...written, schema: plain, required };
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

  /** A form's or a query's field may be a path, such as `address.city`. */
  #find(read: readonly Property[], name: string): Schema | undefined {
    const whole = read.find((each) => each.name === name);
    const [first, ...rest] = name.split(".");
    if (whole || rest.length === 0) return whole?.schema;
    const parent = read.find((each) => each.name === first);
    return parent && this.#find(fieldsOf(parent.schema, this.#schemas) ?? [], rest.join("."));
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
    const stored = fieldsOf(read, this.#schemas);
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
