import type { Side } from "../../api/schema/inspect.js";
import type { NamedSchemas, ObjectSchema, Schema } from "../../api/schema/schema.js";
import { sortedBy } from "../../../base/order.js";
import { CodeFile, docComment } from "../code.js";
import { nameSchemas, type SchemaName } from "./names.js";
import { type SchemaScope, findTwoSided } from "./scope.js";
import { docText, printType } from "./types.js";
import { printArguments, printZod } from "./zod.js";

/** What a schema's file can declare, in the order that it does. */
const PARTS = ["reply", "request", "zod"] as const;
type Part = (typeof PARTS)[number];

/** Prints schemas as Zod and as types, then the files of the named ones that this reached. */
export class SchemaEmitter {
  readonly #named: NamedSchemas;
  readonly #names: Map<string, SchemaName>;
  readonly #twoSided: Set<string>;
  readonly #wanted = new Map<string, { name: string; part: Part }>();

  /** `reserved` lists identifiers that the files which import schemas use for other things. */
  constructor(named: NamedSchemas, options: { reserved: string[] }) {
    this.#named = named;
    this.#names = nameSchemas(named, options.reserved);
    this.#twoSided = findTwoSided(named);
  }

  zod(schema: Schema, file: CodeFile): string {
    return printZod(schema, this.#scope(file));
  }

  /**
   * A tool's arguments: strict, unless `additional` is a schema. `includes` names a schema whose
   * properties are among them, to print by name. `defaults` has Zod fill in what is left out.
   */
  input(
    input: ObjectSchema,
    file: CodeFile,
    options: { includes?: string; defaults?: boolean } = {},
  ): string {
    const bases = options.includes === undefined ? input.bases : [options.includes];
    return printArguments(
      { ...input, bases },
      { ...this.#scope(file), defaults: options.defaults },
    );
  }

  type(schema: Schema, side: Side, file: CodeFile): string {
    return printType(schema, side, this.#scope(file));
  }

  /** One file for each named schema that was reached, or whose path is `imported`. Call it last. */
  files(imported?: ReadonlySet<string>): CodeFile[] {
    for (const [name, { path }] of this.#names)
      if (imported?.has(path)) this.#wanted.set(`reply ${name}`, { name, part: "reply" });
    const modules = new Map<string, { file: CodeFile; parts: Partial<Record<Part, string>> }>();
    // Declaring one may ask for more, which this loop then reaches too.
    for (const { name, part } of this.#wanted.values()) {
      const module = modules.get(name) ?? {
        file: new CodeFile(this.#nameOf(name).path),
        parts: {},
      };
      modules.set(name, module);
      // A schema that is the same on both sides has one type, and a request's also fits a reply.
      const isShared = part !== "zod" && !this.#twoSided.has(name);
      if (isShared && part === "reply" && this.#wanted.has(`request ${name}`)) continue;
      module.parts[isShared ? "reply" : part] = this.#declare(name, part, module.file);
    }
    for (const { file, parts } of modules.values()) {
      for (const part of PARTS) if (parts[part]) file.add(parts[part]);
    }
    return sortedBy(
      [...modules.values()].map(({ file }) => file),
      ({ path }) => path,
    );
  }

  #declare(name: string, part: Part, file: CodeFile): string {
    const schema = this.#named.get(name) ?? { kind: "any", pointer: "" };
    const scope = this.#scope(file);
    if (part === "zod") {
      const type = scope.typeName(name, "request");
      file.use("z", "zod");
      return `export const ${type}: z.ZodType<${type}> = z.lazy(() => ${printZod(schema, scope)});`;
    }
    // Where the identifier could not keep the spec's name, the comment does.
    const original = schema.usedAt && name !== schema.description ? name : undefined;
    const doc = docComment([original, docText(schema)].filter(Boolean).join("\n"));
    return `${doc}export type ${scope.typeName(name, part)} = ${printType(schema, part, scope)};`;
  }

  #scope(file: CodeFile): SchemaScope {
    const want = (name: string, part: Part): [identifier: string, path: string] => {
      const { identifier, inputIdentifier, path } = this.#nameOf(name);
      const isInput = part !== "reply" && this.#twoSided.has(name);
      const key = `${part} ${name}`;
      if (!this.#wanted.has(key)) this.#wanted.set(key, { name, part });
      return [isInput ? inputIdentifier : identifier, path];
    };
    return {
      file,
      named: this.#named,
      typeName: (name, side) => file.useType(...want(name, side)),
      zodName: (name) => file.use(...want(name, "zod")),
    };
  }

  #nameOf(name: string): SchemaName {
    const found = this.#names.get(name);
    if (!found) throw new Error(`The schema ${name} was not lowered before the emitter was made.`);
    return found;
  }
}
