import { repairOperations, type Repair } from "./repair.js";

/** springfox names a tag after each class that serves a route, Boot's own included. */
const OWNERS: [tag: RegExp, what: string][] = [
  [/^basic-error-controller$/, "Spring Boot's error page"],
  [/^(operation-handler|web-mvc-links-handler|[a-z-]+-mvc-endpoint)$/, "part of the Actuator"],
];

export const frameworkRoutes: Repair = {
  name: "frameworkRoutes",
  summary: "set aside Spring Boot's own routes",
  apply: (document) =>
    repairOperations(document, ({ operation }) => {
      const tags = [operation.tags].flat().map(String);
      const owner = OWNERS.find(([pattern]) => tags.some((tag) => pattern.test(tag)));
      if (!owner || operation["x-unsupported"]) return false;
      operation["x-unsupported"] = `it is ${owner[1]}`;
      return true;
    }),
};
