import type { OpenApiDocument, ParameterObject } from "../../compiler/openapi/document.js";
import {
  contentOf,
  operationsOf,
  parametersOf,
  type PathOperation,
} from "../../compiler/openapi/walk.js";

const USER = "(user|account|admin|member|register|log-?in|sign-?(in|up)|password)s?";
const NEAR_USERS = new RegExp(USER, "i");
/** Where a user's fields may be what the operation really takes. */
const ON_USERS = new RegExp(
  `${USER}(/?(list|page|export|add|create|save|update|edit))?(/\\{[^}]*\\})?/?$`,
  "i",
);
const PASSWORD = /(^|\.)password$/i;
const ROLE = /role|authorit|permission|enabled/i;

/**
 * The fields of a service's own class for the signed-in user, which Apifox's IDE plugin lists as query
 * parameters. They are the optional ones that come with a password and a role on unrelated operations.
 */
export function signedInUserIn(
  document: OpenApiDocument,
): { entry: PathOperation; fields: ParameterObject[] }[] {
  const candidates = operationsOf(document).flatMap((entry) => {
    const fields = parametersOf(document, entry).filter((it) => it.in === "query" && !it.required);
    const hasUser = [PASSWORD, ROLE].every((kind) => fields.some(({ name }) => kind.test(name)));
    return hasUser && !ON_USERS.test(entry.path) ? { entry, fields } : [];
  });
  const unrelated = candidates.filter(({ entry }) => !NEAR_USERS.test(entry.path));
  // A list's filters or a form's fields may be a user's too, but not beside a JSON body or on a read by id.
  const isOutOfPlace = unrelated.some(({ entry: { method, path, operation } }) =>
    /^(get|delete)$/i.test(method)
      ? path.endsWith("}")
      : contentOf(document, operation.requestBody).some(([type]) => type.includes("json")),
  );
  if (unrelated.length < 3 || !isOutOfPlace) return [];
  const isShared = ({ name }: ParameterObject): boolean =>
    unrelated.every(({ fields }) => fields.some((field) => field.name === name));
  return candidates.map(({ entry, fields }) => ({ entry, fields: fields.filter(isShared) }));
}
