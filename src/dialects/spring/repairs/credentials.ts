import type { OpenApiDocument } from "../../../openapi/source.js";
import { isObject } from "../../../text/json.js";
import { parametersOf, setParameters, type Parameter } from "../operations.js";
import { isTokenHeader } from "../../token-header.js";
import { repairOperations, type Repair } from "./repair.js";

const KEY = /^(x-?)?(api[-_]?key|(api|app|client)[-_]?secret)$/i;
const TENANT = /^(x-?)?(visit-)?tenant([-_]?(id|code))?$/i;

/** A model must neither see a token nor choose a tenant. Sample defaults go with the parameter. */
export const credentials: Repair = {
  name: "credentials",
  summary: "took credential and tenant headers out of the arguments, for api.auth and api.headers",
  apply(document) {
    const taken = new Map<string, string>();
    const take = (name: string): void => {
      if (!taken.has(name.toLowerCase())) taken.set(name.toLowerCase(), name);
    };
    const earlier = document["x-credential-headers"];
    if (Array.isArray(earlier)) earlier.map(String).forEach(take);

    const changed = repairOperations(document, (site) => {
      const parameters = parametersOf(document, site);
      const found = parameters.filter(belongsInConfiguration);
      if (found.length === 0) return false;
      for (const { name } of found) take(name);
      setParameters(
        document,
        site,
        parameters.filter((parameter) => !found.includes(parameter)),
      );
      return true;
    });
    if (changed.length > 0) {
      document["x-credential-headers"] = [...taken.values()];
      dropSharedDefaults(document);
    }
    return changed;
  },
};

function belongsInConfiguration({ name, in: place }: Parameter): boolean {
  return place === "header" && (isTokenHeader(name) || KEY.test(name) || TENANT.test(name));
}

function dropSharedDefaults({ components }: OpenApiDocument): void {
  if (!isObject(components?.parameters)) return;
  for (const parameter of Object.values(components.parameters)) {
    if (!isObject(parameter) || !belongsInConfiguration(parameter as Parameter)) continue;
    parameter.schema = { type: "string" };
    delete parameter.example;
  }
}
