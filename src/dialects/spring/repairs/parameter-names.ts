import { parametersOf, type Parameter } from "../operations.js";
import { isSpringfox } from "../springfox.js";
import { repairOperations, type Repair } from "./repair.js";

const NOT_ASCII = /[^ -~]/;
const IDENTIFIER = /^[a-z]\w*$/;

/** springfox publishes the `name` of a swagger annotation, which Spring knows nothing of. */
export const parameterNames: Repair = {
  name: "parameterNames",
  summary: "swapped back a parameter's name and its description",
  apply(document, { report }) {
    if (!isSpringfox(document)) return [];
    return repairOperations(document, (site) => {
      const query = parametersOf(document, site).filter((parameter) => parameter.in === "query");
      const swapped = query.filter(
        ({ name, description }) =>
          NOT_ASCII.test(name) &&
          typeof description === "string" &&
          IDENTIFIER.test(description) &&
          !query.some((other) => other.name === description),
      );
      for (const parameter of swapped)
        Object.assign(parameter, { name: parameter.description, description: parameter.name });

      const doubtful = query.filter((parameter) => isDoubtful(parameter, query));
      if (doubtful.length > 0) {
        report({
          severity: "warning",
          code: "spring-parameter-name",
          message: `${site.route}: ${doubtful.map(({ name }) => `"${name}"`).join(", ")} may come from a swagger annotation's name. Spring binds the Java name, and ignores any other without an error.`,
          fix: "Convert from the source, or add the Java name under the tool's args, with `in: query`. If the name is right, set api.repairs.parameterNames to false.",
          location: { pointer: site.pointer },
        });
      }
      return swapped.length > 0;
    });
  },
};

/** Prose, or `policy_no` beside `holderName`. A @RequestParam is described by its real name. */
function isDoubtful({ name, description = name }: Parameter, query: Parameter[]): boolean {
  if (description === name) return false;
  const isAmongCamels = query.some((other) => /[a-z][A-Z]/.test(other.name));
  return NOT_ASCII.test(name) || (/[a-z]_[a-z]/.test(name) && isAmongCamels);
}
