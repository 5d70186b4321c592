import { isObject, type JsonObject, valueAtPointer } from "../../../base/json.js";
import { plainText } from "../../../base/plain-text.js";
import type { Report } from "../../diagnostics/diagnostic.js";
import { compose, type Composing } from "./compose.js";
import { Expansions, forgivesKeys, isDegenerate } from "./expansion.js";
import { Families } from "./families.js";
import { isReadOnlySchema } from "./inspect.js";
import { nameAt, notesOf, refFollower, type Site, type Warning } from "./lowering.js";
import type { NamedSchemas, Schema } from "./schema.js";

const DEEPEST = 200;

interface Target {
  pointer: string;
  state: "waiting" | "lowering" | "exact" | "loose";
  usedAt?: string[];
}

/** Lowers the JSON Schemas of one document. A bad schema is loosened and reported, never thrown. */
export class SchemaLowerer {
  readonly #document: JsonObject;
  readonly #report: Report;
  readonly #context: Composing;
  readonly #named = new Map<string, Schema>();
  readonly #expansions = new Expansions(this.#named);
  readonly #targets = new Map<string, Target>();
  /** Referred to since `lower` was called. A queue keeps long chains of references off the stack. */
  readonly #arrived = new Set<string>();
  readonly #warned = new Set<string>();
  readonly #parents = new Set<string>();
  #depth = 0;
  /** Whether the schema in hand may accept more than its source, and whether that matters. */
  #scope = { isLoose: false, needsExact: false };

  readonly #apiName: string | undefined;

  constructor(document: JsonObject, report: Report, apiName?: string) {
    this.#apiName = apiName;
    this.#document = document;
    this.#report = report;
    const follow = refFollower(document);
    this.#context = {
      families: new Families(document, follow),
      lower: (node, pointer) => this.#lower(node, pointer),
      lowerExactly: (node, pointer) => {
        const { schema, isLoose } = this.#lowerApart(node, pointer, true);
        return isLoose || forgivesKeys(schema, this.#named) ? undefined : schema;
      },
      lowerOwnFields: (parent) => this.#lowerOwnFields(parent),
      targets: { get: (name) => this.#target(name) },
      refer: (target, from) => this.#refer(target, from),
      optionalMayBeNull: () =>
        document["x-optional-may-be-null"] === true && !this.#scope.needsExact,
      // The manifest's own schemas have no document, and their text is the user's.
      prose: "paths" in document ? plainText : (text) => text.trim(),
      follow,
      loosen: (pointer, warning) => {
        this.#scope.isLoose = true;
        if (warning) this.#warn(pointer, warning);
      },
      warn: (pointer, warning) => this.#warn(pointer, warning),
      mention: (pointer, note) => {
        if (!this.#warned.has(note.code))
          report({ severity: "info", ...note, location: { pointer } });
        this.#warned.add(note.code);
      },
    };
  }

  /** Every schema that those lowered so far refer to. */
  get named(): NamedSchemas {
    return this.#named;
  }

  lower(node: unknown, pointer: string): Schema {
    const schema = this.#lower(node, pointer);

    for (const name of this.#arrived) this.#target(name);
    this.#dropOversized();
    for (const name of [...this.#arrived].filter((each) => isDegenerate(each, this.#named))) {
      this.#breakCycle(name);
    }
    this.#arrived.clear();
    // Only a property can be read-only, but a parameter may share its schema with one.
    return isReadOnlySchema(schema, this.#named) ? { ...schema, readOnly: false } : schema;
  }

  #lower(node: unknown, pointer: string): Schema {
    if (node === undefined || node === true) return { kind: "any", pointer };
    if (node === false) return { kind: "never", pointer };
    if (!isObject(node) || this.#depth >= DEEPEST) {
      const problem = isObject(node) ? `is nested more than ${DEEPEST} deep` : "is not an object";
      this.#context.loosen(pointer, {
        code: "invalid-schema",
        message: `This schema ${problem}, so any value is accepted here.`,
        fix: "Write it as a JSON Schema, such as { type: string }.",
      });
      return { kind: "any", pointer };
    }
    this.#depth += 1;
    const schema = compose({ node, pointer }, this.#context);
    this.#depth -= 1;
    return schema;
  }

  #lowerApart(
    node: unknown,
    pointer: string,
    needsExact: boolean,
  ): { schema: Schema; isLoose: boolean } {
    const outer = this.#scope;
    this.#scope = { isLoose: false, needsExact };
    const schema = this.#lower(node, pointer);
    const { isLoose } = this.#scope;
    this.#scope = outer;
    return { schema, isLoose };
  }

  #lowerOwnFields({ node, pointer }: Site): Schema {
    this.#scope.isLoose = true;
    if (this.#parents.has(pointer)) return { kind: "any", pointer };
    const { discriminator: _tag, oneOf: _one, anyOf: _any, title: _title, ...own } = node;
    this.#parents.add(pointer);
    const schema = this.#lower({ ...own, example: undefined, examples: undefined }, pointer);
    this.#parents.delete(pointer);
    return schema;
  }

  #refer(pointer: string, from: string): Schema {
    const name = nameAt(pointer, this.#apiName);
    let target = this.#targets.get(name);
    if (!target) {
      target = { pointer, state: "waiting", usedAt: /[^ -~]/.test(name) ? [] : undefined };
      this.#targets.set(name, target);
      this.#arrived.add(name);
    }
    target.usedAt?.push(from);
    if (this.#scope.needsExact) this.#target(name);
    if (!this.#scope.needsExact || target.state !== "exact") this.#scope.isLoose = true;
    return { kind: "ref", pointer: from, name };
  }

  #target(name: string): Schema | undefined {
    const target = this.#targets.get(name);
    if (target?.state === "waiting") {
      target.state = "lowering";
      const { pointer, usedAt } = target;
      const node = valueAtPointer(this.#document, pointer);
      const { schema, isLoose } = this.#lowerApart(node, pointer, false);
      target.state = isLoose ? "loose" : "exact";
      this.#named.set(name, usedAt ? { ...schema, usedAt } : schema);
    }
    return this.#named.get(name);
  }

  #dropOversized(): void {
    const oversized = [...this.#arrived].flatMap((name) => {
      const [schema, excess] = [this.#named.get(name), this.#expansions.excessOf(name)];
      return schema && excess ? [{ name, schema, excess }] : [];
    });
    for (const { name, schema } of oversized)
      this.#named.set(name, { ...notesOf(schema), kind: "any", pointer: schema.pointer });
    this.#expansions.forget(oversized.map(({ name }) => name));
    // A long chain would give a warning for each of its links.
    const [first, ...rest] = oversized;
    if (!first) return;
    const others = rest.length > 0 ? ` and for ${rest.length} more like it` : "";
    this.#warn(first.schema.pointer, {
      code: "complex-schema",
      message: `${first.name} ${first.excess}, so any value is accepted for it${others}.`,
      fix: "List its variants in one oneOf, and refer to each of them directly.",
    });
  }

  #breakCycle(name: string): void {
    const schema = this.#named.get(name);
    if (!schema) return;
    this.#named.set(name, { ...notesOf(schema), kind: "any", pointer: schema.pointer });
    this.#warn(schema.pointer, {
      code: "circular-schema",
      message: `${name} is defined in terms of itself, so any value is accepted for it.`,
      fix: "Refer back to a schema only from its properties or items.",
    });
  }

  #warn(pointer: string, warning: Warning): void {
    const key = `${pointer} ${warning.message}`;
    if (this.#warned.has(key)) return;
    this.#warned.add(key);
    this.#report({ severity: "warning", ...warning, location: { pointer } });
  }
}
