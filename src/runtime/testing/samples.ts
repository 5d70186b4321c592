import { nestedAt, parsePath } from "../../base/dotted-path.js";
import { apisOf, type WithApis } from "../../contract/apis.js";
import { mockPrefix, type Sample } from "../../contract/test-cases.js";
import type { Responder, StubReply } from "./stub.js";

const NOTICE = "Sample data from the mock, not from the real API.";

export function sampleResponder(catalog: WithApis, samples: Sample[]): Responder {
  // `/pets/search` must be tried before `/pets/{id}`.
  const routes = samples
    .map((sample) => ({
      sample,
      pattern: patternOf(sample),
      fixed: sample.path.replace(/\{[^}]*\}/g, "").length,
    }))
    .sort((a, b) => b.fixed - a.fixed);

  return ({ method, url }) => {
    const [path = ""] = url.split("?");
    for (const [name, { auth }] of apisOf(catalog)) {
      if (auth?.type !== "login") continue;
      if (![auth.path, auth.csrf?.path].some((own) => path === mockPrefix(name) + own)) continue;
      return {
        headers: { "set-cookie": "XSRF-TOKEN=sample-token" },
        json: nestedAt(parsePath(auth.token ?? "token"), "sample-token"),
      };
    }
    const route = routes.find(
      ({ sample, pattern }) => sample.method === method && pattern.test(path),
    );
    return route
      ? replyOf(route.sample)
      : { status: 404, json: { message: `The mock has no ${method} ${path}.` } };
  };
}

function patternOf({ path, spans }: Sample): RegExp {
  const pieces = (path.split("?")[0] ?? "").split(/\{[^}]*\}/);
  const literal = (piece: string): string =>
    piece.replace(/[^!-~]+/g, encodeURI).replace(/[.*+?^$()|[\]\\{}]/g, "\\$&");
  return new RegExp(`^${pieces.map(literal).join(spans ? ".+" : "[^/]+")}$`);
}

function replyOf({ status, json, dataAt, mediaType }: Sample): StubReply {
  if (json !== undefined)
    return { status, json: labelled(json, dataAt === undefined ? undefined : parsePath(dataAt)) };
  return mediaType
    ? {
        status,
        headers: { "content-type": "text/plain" },
        body: `${NOTICE} It stands in for ${mediaType}.`,
      }
    : { status };
}

/**
 * The label is in the data, since that is all that a model sees. Beside an envelope's data it would
 * keep the envelope from being taken off.
 */
function labelled(value: unknown, [key, ...rest]: string[] = []): unknown {
  if (Array.isArray(value)) return value.map((item) => labelled(item));
  if (typeof value !== "object" || value === null) return value;
  if (key === undefined || !Object.hasOwn(value, key)) return { _sample: NOTICE, ...value };
  return { ...value, [key]: labelled(Reflect.get(value, key), rest) };
}
