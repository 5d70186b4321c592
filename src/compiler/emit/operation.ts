import type { Schema } from "../api/schema/schema.js";
import type { BoundOperation } from "../plan/server.js";
import { Code, type CodeFile } from "./code.js";
import { RUNTIME } from "./paths.js";
import type { SchemaEmitter } from "./schema/emitter.js";

/** An operation as the runtime's data, with its Zod. */
export function operationLiteral(
  operation: BoundOperation,
  file: CodeFile,
  schemas: SchemaEmitter,
): string {
  const { data, input, inputIncludes, bodyRules, edit, subject, dictionaries } = operation;
  const rules = bodyRules && new Code(`() => ${schemas.zod(bodyRules, file)}`);
  const literal = file.literal({
    ...data,
    body: data.body && { ...data.body, rules },
    edit: edit && {
      read: edit.read && new Code(operationLiteral(edit.read, file, schemas)),
      ...edit.data,
    },
    subject: subject && {
      ...subject,
      read: new Code(operationLiteral(subject.read, file, schemas)),
    },
    dictionaries: dictionaries?.map((dictionary) => ({
      ...dictionary,
      read: new Code(operationLiteral(dictionary.read, file, schemas)),
    })),
    input: new Code(`() => ${schemas.input(input, file, { includes: inputIncludes })}`),
  });
  return expanded(literal);
}

/** `Operation<Reply>`. A reply that would not read well there is declared first, as `replyName`. */
export function operationType(
  reply: Schema | undefined,
  replyName: string,
  file: CodeFile,
  schemas: SchemaEmitter,
): string {
  const operation = file.useType("Operation", RUNTIME.generated);
  if (!reply || reply.kind === "any") return operation;
  const type = schemas.type(reply, "reply", file);
  if (!needsName(reply)) return `${operation}<${type}>`;
  file.add(`export type ${replyName} = ${type};`);
  return `${operation}<${replyName}>`;
}

export function needsName(reply: Schema | undefined): boolean {
  if (reply?.kind === "array") return needsName(reply.items);
  return reply !== undefined && ["object", "union", "intersection"].includes(reply.kind);
}

/** The formatter keeps an object on several lines when it starts with a line break. */
export function expanded(objectLiteral: string): string {
  return objectLiteral.replace(/^\{ /, "{\n");
}
