import type { OpenApiDocument } from "../../../openapi/source.js";
import { contentOf, parametersOf, setParameters, type Parameter } from "../operations.js";
import { classOf, fieldNames } from "../schemas.js";
import { repairOperations, type Repair } from "./repair.js";

/** The getters of something that Spring injects, which springfox lists as query parameters. */
interface Cluster {
  /** Two of these together give it away. */
  marks: string[];
  /** These go with it, but are too common to prove anything. */
  others: string[];
}

const CLUSTERS: Cluster[] = [
  {
    marks: ["authenticated", "authorities", "credentials", "principal"],
    others: ["name", "details"],
  },
  {
    marks: ["accountNonExpired", "accountNonLocked", "credentialsNonExpired"],
    others: ["authorities", "enabled", "password", "username"],
  },
  {
    marks: ["lastAccessedTime", "maxInactiveInterval", "servletContext", "sessionContext"],
    others: ["attributeNames", "creationTime", "id", "new", "valueNames"],
  },
];

export const principal: Repair = {
  name: "principal",
  summary: "dropped the fields of the caller and the session, which Spring injects",
  apply: (document) =>
    repairOperations(document, (site) => {
      const parameters = parametersOf(document, site);
      const query = parameters.filter((parameter) => parameter.in === "query");
      const leaked = new Set([
        ...query.filter(({ schema }) => isInjected(document, schema)),
        ...CLUSTERS.flatMap((cluster) => membersOf(cluster, query)),
      ]);
      if (leaked.size > 0) {
        const kept = parameters.filter((parameter) => !leaked.has(parameter));
        setParameters(document, site, kept);
      }
      const body = contentOf(document, site.operation.requestBody)[0]?.[1];
      const isBodyLeaked = isInjected(document, body?.schema);
      if (isBodyLeaked) delete site.operation.requestBody;
      return leaked.size > 0 || isBodyLeaked;
    }),
};

function membersOf({ marks, others }: Cluster, query: Parameter[]): Parameter[] {
  const rootOf = ({ name }: Parameter): string => name.replace(/[.[].*/, "");
  const found = query.filter((parameter) => marks.includes(rootOf(parameter)));
  if (new Set(found.map(rootOf)).size < 2) return [];
  // A getter is never required or described, so such a `name` or `id` is the handler's own.
  const isDeclared = ({ name, required, description = name }: Parameter): boolean =>
    required === true || description !== name;
  const common = query.filter((parameter) => others.includes(rootOf(parameter)));
  const real = found.filter(isDeclared);
  return real.length === found.length ? [] : [...found, ...common.filter((p) => !isDeclared(p))];
}

/** A business class may be called `Principal` too, so the fields must agree with the name. */
function isInjected(document: OpenApiDocument, schema: unknown): boolean {
  if (!/^(Principal|Authentication|UserDetails|HttpSession)$/.test(classOf(schema))) return false;
  const fields = fieldNames(document, schema);
  return CLUSTERS.some(({ marks, others }) =>
    fields.every((field) => marks.includes(field) || others.includes(field)),
  );
}
