import type { Api, ApiOperation } from "../api/api.js";
import type { SchemaLowerer } from "../api/schema/lower.js";
import type { NamedSchemas } from "../api/schema/schema.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import type { KeyPath, YamlTree } from "../manifest/yaml-tree.js";
import type { ApiSettings } from "../../contract/api-settings.js";
import { pointerTo } from "../../base/json.js";
import type { Amendment, PreviousBinding, PreviousBindings, Section } from "./server.js";
import type { Presets } from "../dialects/dialect.js";

/** What planning any capability works with. */
export interface Planning {
  serverName: string;
  api: Api | undefined;
  /** By the API's name. */
  settings: ReadonlyMap<string | undefined, ApiSettings>;
  presets: Presets;
  /** The APIs whose dialect labels any string as text, although handlers put JSON in them. */
  stringsMayBeJson: ReadonlySet<string | undefined>;
  schemas: NamedSchemas;
  /** Lowers the manifest's own JSON Schemas. */
  lowerer: SchemaLowerer;
  byRoute: ReadonlyMap<string, ApiOperation>;
  previous: PreviousBindings;
  locate: YamlTree["locate"];
  /** Whether a file of the project exists. */
  hasFile: (path: string) => boolean;
  /** The routes that the manifest names. */
  mentioned: Set<string>;
  diagnostics: Diagnostic[];
  amendments: Amendment[];
}

export interface Problem extends Pick<Diagnostic, "code" | "message" | "fix"> {
  /** Within the entry. */
  at?: KeyPath;
}

/** One entry of the manifest while it is planned: where it stands and what is wrong with it. */
export class EntryScope {
  readonly planning: Planning;
  readonly section: Section;
  readonly name: string;
  hasErrors = false;

  constructor(planning: Planning, section: Section, name: string) {
    this.planning = planning;
    this.section = section;
    this.name = name;
  }

  get previous(): PreviousBinding | undefined {
    const bindings = this.planning.previous[this.section];
    return bindings && Object.hasOwn(bindings, this.name) ? bindings[this.name] : undefined;
  }

  /** The same entry, for binding an operation that the lock's record is not about. */
  withoutHistory(): EntryScope {
    return new EntryScope({ ...this.planning, previous: {} }, this.section, this.name);
  }

  pointer(...keys: string[]): string {
    return pointerTo("", this.section, this.name, ...keys);
  }

  error(problem: Problem): Diagnostic {
    this.hasErrors = true;
    return this.#report("error", problem);
  }

  warn(problem: Problem): void {
    this.#report("warning", problem);
  }

  note(problem: Problem): void {
    this.#report("info", problem);
  }

  #report(severity: Diagnostic["severity"], { at = [], message, ...rest }: Problem): Diagnostic {
    const location = this.planning.locate([this.section, this.name, ...at]);
    const diagnostic = { severity, message: `${this.name}: ${message}`, ...rest, location };
    this.planning.diagnostics.push(diagnostic);
    return diagnostic;
  }
}
