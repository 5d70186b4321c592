import { isObject, pointerTo } from "../../../text/json.js";
import type { Repair } from "./repair.js";

/** Swagger 2 has no bearer scheme, so services declare an API key, and keep the habit. */
export const bearer: Repair = {
  name: "bearer",
  summary: "read an API key named Authorization as a bearer token",
  apply({ components }) {
    if (!isObject(components?.securitySchemes)) return [];
    const changed: string[] = [];
    for (const [name, scheme] of Object.entries(components.securitySchemes)) {
      if (!isObject(scheme) || scheme.type !== "apiKey" || scheme.in !== "header") continue;
      if (String(scheme.name).toLowerCase() !== "authorization") continue;
      Object.assign(scheme, { type: "http", scheme: "bearer" });
      delete scheme.name;
      delete scheme.in;
      changed.push(pointerTo("/components/securitySchemes", name));
    }
    return changed;
  },
};
