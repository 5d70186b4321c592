import { resolve, join } from "node:path";
import Generator, { type BaseOptions } from "yeoman-generator";
import type { ApiOperation } from "../../compiler/api/api.js";
import { UsageError } from "../../compiler/diagnostics/diagnostic.js";
import { projectPath } from "../../compiler/plan/capabilities/resources.js";
import { readTemplate } from "../../compiler/plan/capabilities/template-variables.js";
import { isReadOnly } from "../../compiler/plan/effects/effects.js";
import { addAndReport, type AddOptions, fileInProject, projectApi } from "../add/add.js";
import { type NewCapability, KINDS, checkCapability, type EntryKind } from "../add/entry.js";
import { isFile } from "../../compiler/write/disk.js";
import { readManifest } from "../project/read-manifest.js";
import { Asker, type Choice } from "./asker.js";
import { byTag, KIND_MEANINGS, operationLabel } from "./roles.js";

export interface AddGeneratorOptions extends AddOptions {
  /** The project, from the destination root. */
  dir?: string;
  /** What is known so far. The kind and the name may be the two arguments instead. */
  capability?: Partial<NewCapability>;
  /** Ask nothing. */
  yes?: boolean;
}

/** Asks what the options leave open, then runs the same pipeline as `add --yes`. */
export class AddGenerator extends Generator<object, BaseOptions & AddGeneratorOptions> {
  /** It asks here, not in `prompting`, so that the project may be one that `app` has just made. */
  async writing(): Promise<void> {
    const { dir = ".", capability, yes, offline, headers, allowRemoteRefs, verbose } = this.options;
    const root = resolve(this.destinationRoot(), dir);
    const options = { offline, headers, allowRemoteRefs, verbose };
    const kind = capability?.kind ?? KINDS.find((each) => each === this.args[0]);
    const name = capability?.name ?? this.args[1];
    const given = { ...capability, kind, name };
    const settled = yes
      ? kind && name && { ...given, kind, name }
      : await askCapability(new Asker(this), root, given, options);
    if (!settled) throw new UsageError("With `yes`, the capability needs its kind and its name.");
    await addAndReport(root, settled, options);
  }
}

type Backing = "handler" | "operation" | "file" | "text" | "template";

const BACKINGS: (Choice<Backing> & { only?: EntryKind })[] = [
  { value: "handler", name: "A handler that I will write" },
  { value: "operation", name: "An operation of the API" },
  { value: "file", name: "A file in the project", only: "resource" },
  { value: "text", name: "Fixed text", only: "resource" },
  { value: "template", name: "A template", only: "prompt" },
];
const MOST_IN_ONE_LIST = 40;

async function askCapability(
  ask: Asker,
  root: string,
  given: Partial<NewCapability>,
  options: AddOptions,
): Promise<NewCapability> {
  const { manifest } = readManifest(root);
  const kind =
    given.kind ??
    (await ask.one(
      "kind",
      "What do you want to add?",
      KINDS.map((value) => ({ value, name: `A ${value}: ${KIND_MEANINGS[value]}` })),
    ));
  const check = (name: string): void => checkCapability({ kind, name }, manifest);
  const name =
    given.name !== undefined && ask.accepts(check, given.name)
      ? given.name
      : await ask.text("name", "Its name, in snake case:", { check });
  const capability: NewCapability = { ...given, kind, name };

  const backings = BACKINGS.filter(
    ({ value, only = kind }) =>
      only === kind && (value !== "operation" || (manifest.api ?? manifest.apis)),
  );
  const isBacked = given.uses ?? BACKINGS.some(({ value }) => given[value] !== undefined);
  const backing =
    isBacked || backings.length === 1
      ? "handler"
      : await ask.one("backing", "Where does its answer come from?", backings);
  if (backing === "operation") {
    const { operations } = await projectApi(root, options);
    capability.operation = await askOperation(ask, kind, operations);
  } else if (backing !== "handler") {
    capability[backing] = await askContent(ask, backing, root);
  }
  const fallback = capability.operation ? " (Enter keeps the spec's)" : "";
  capability.description ??= await ask.text("description", `What is it for?${fallback}`);
  return capability;
}

async function askOperation(
  ask: Asker,
  kind: EntryKind,
  operations: ApiOperation[],
): Promise<string | undefined> {
  let fitting = operations.filter(
    (operation) => !operation.unsupported && (kind === "tool" || isReadOnly(operation)),
  );
  if (fitting.length === 0) {
    ask.say(`No operation can be a ${kind}, so it gets a handler.`);
    return undefined;
  }
  if (fitting.length > MOST_IN_ONE_LIST) {
    const tags = byTag(fitting);
    const choices = [...tags].map(([tag, { length }]) => ({
      value: tag,
      name: `${tag} (${length})`,
    }));
    fitting = tags.get(await ask.one("tag", "Under which tag?", choices)) ?? fitting;
  }
  const choices = fitting.map((each) => ({ value: each.route, name: operationLabel(each) }));
  return ask.one("operation", "Which operation?", choices);
}

function askContent(
  ask: Asker,
  backing: "file" | "text" | "template",
  root: string,
): Promise<string> {
  const needed = (text: string): string | undefined => (text ? undefined : "It cannot be empty.");
  if (backing === "text") return ask.text("text", "The text:", { check: needed });
  if (backing === "template") {
    return ask.text("template", "The template, with each argument as {{name}}:", {
      check: (template) => needed(template) ?? readTemplate(template).faults[0]?.message,
    });
  }
  return ask.text("file", "The file's path in the project:", {
    check: (file) => {
      const path = projectPath(fileInProject(root, file));
      return path && isFile(join(root, path)) ? undefined : "The project has no such file.";
    },
  });
}
