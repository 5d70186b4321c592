import { isObject } from "../../base/json.js";
import { groupBy } from "../../base/order.js";
import { fail } from "../../compiler/diagnostics/diagnostic.js";
import { isUnder, percentDecoded, publicUrl } from "../../compiler/input/url.js";
import type { ReadOptions } from "../../compiler/openapi/source.js";
import { GroupRequiredError } from "../../compiler/sources/reader.js";
import type { Probe } from "./prober.js";

/** One spec that a service lists. */
export interface Group {
  /** As Swagger UI shows it. */
  name: string;
  /** The other names that choose it: its id and its gateway route. */
  aliases: string[];
  /** Where it may be on the origin, likeliest first. Empty when it is on another origin. */
  paths: string[];
  /** The address as it was listed, fit to be shown. */
  listed: string;
  /** The path under which its API answers. Groups that share one are one application. */
  prefix: string;
}

/** Reads springdoc's `swagger-config` or springfox's `swagger-resources`. Anything else is empty. */
export function groupsIn({ parsed, url: listUrl }: Probe, base: string): Group[] {
  const list = parsed?.value;
  const entries = isObject(list) ? (list.urls ?? [list]) : list;
  if (!Array.isArray(entries)) return [];
  // Behind a proxy, the listed addresses have the service's own context path, which `configUrl` shows.
  const own =
    isObject(list) && /^(\/.*)\/v3\/api-docs\/swagger-config$/.exec(String(list.configUrl));
  const ownBase = own ? (own[1] ?? base) : base;

  return entries.filter(isObject).flatMap((entry): Group[] => {
    const address = entry.url ?? entry.location;
    if (typeof address !== "string" || address === "" || !URL.canParse(address, listUrl.href))
      return [];
    const url = new URL(address, `${listUrl.origin}${base}/`);
    const written = url.pathname + url.search;
    // springdoc's addresses include the context path, and springfox's do not.
    const inside = isUnder(url.pathname, ownBase) ? written.slice(ownBase.length) : written;
    const [, route = "", idInPath] =
      /^(.*)\/v[23]\/api-docs[^/?]*(?:\/([^?]+))?/.exec(inside) ?? [];
    const context =
      typeof entry.contextPath === "string" ? entry.contextPath.replace(/^\/*|\/*$/g, "") : "";
    const service = context === "" ? route : `/${context}`;

    const id = url.searchParams.get("group") ?? percentDecoded(idInPath ?? "");
    const aliases = [id, service.slice(1)].filter(Boolean);
    const isHere = url.origin === listUrl.origin;
    return [
      {
        name: typeof entry.name === "string" ? entry.name : (aliases[0] ?? "default"),
        aliases,
        paths: isHere ? [...new Set([base + inside, written])] : [],
        listed: publicUrl(url),
        prefix: isUnder(service, base) && service !== route ? service : base + service,
      },
    ];
  });
}

/** The groups to merge: those that `group` names, or else all, if they are one application. */
export function chooseGroups(groups: Group[], source: string, options: ReadOptions): Group[] {
  const { group: wanted, allGroups } = options;
  let chosen = groups;
  if (wanted !== undefined) {
    const byName = groups.filter(({ name }) => name === wanted);
    chosen = byName.length > 0 ? byName : groups.filter(({ aliases }) => aliases.includes(wanted));
  }
  if (chosen.length === 0) {
    fail({
      code: "unknown-group",
      message: `This service has no group named "${wanted}".`,
      fix: `Choose one of: ${groups.map(({ name }) => name).join(", ")}.`,
      location: { file: source },
    });
  }

  const applications = groupBy(chosen, ({ prefix }) => prefix);
  if (applications.size === 1 || allGroups) return chosen;
  const choices = [...applications.values()].flatMap((members) => choiceFor(members, chosen));
  throw new GroupRequiredError(source, choices);
}

/** What to give as `group` for all of one application's groups, and for no others. */
function choiceFor(members: Group[], all: Group[]): string[] {
  const namesOf = ({ name, aliases }: Group): string[] => [name, ...aliases];
  const candidates = members.flatMap(namesOf);
  const exact = candidates.find((name) =>
    all.every((group) => namesOf(group).includes(name) === members.includes(group)),
  );
  return exact === undefined ? members.map(({ name }) => name) : [exact];
}
