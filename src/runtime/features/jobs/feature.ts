import { own } from "../../../base/fields.js";
import { compileUriTemplate } from "../../../base/uri-template.js";
import type { Caller } from "../../base/caller.js";
import { type Arguments, reportProgress } from "../../core/call.js";
import type { ToolRegistry } from "../../core/capabilities/tool-registry.js";
import type { Feature } from "../../core/feature.js";
import type { FeatureHost } from "../../core/capabilities/host.js";
import { readReply } from "../../upstream/reply/read.js";
import type { ReplyReader } from "../../upstream/sending.js";
import { awaitJob, isMonitored, type Received, statusRead } from "./job.js";

/** Waits for the job that a 202, or a header such as `Operation-Location`, announces. */
export function jobs({ platform, registry }: FeatureHost): Feature {
  const receive: ReplyReader<Received> = async (response, { route }) => ({
    response,
    reply: await readReply(response, route, platform),
  });
  return {
    async send(request, next) {
      const { call, operation, wanted } = request;
      // A handler's types are those of the spec, so it waits only for a job that is declared.
      const polling = operation.poll ?? (wanted && {});
      if (!polling || request.read) return next(request);
      const reply = await next({
        ...request,
        async read(response, exchange) {
          const { route, request: sent, deadline } = exchange;
          const accepted = await receive(response, exchange);
          // The read of a status may repeat the header that led to it.
          const isJob = response.status === 202 || (isMonitored(response) && sent.method !== "GET");
          if (!isJob && !(response.status === 303 && operation.poll)) return accepted.reply;
          return awaitJob(accepted, {
            polling,
            request: sent,
            base: route.base.prefix,
            deadline,
            progress: wanted && ((done, text) => void reportProgress(call, done, undefined, text)),
            get: (url) => exchange.follow(statusRead(route, sent, url), receive),
          });
        },
      });
      const job = reply.notes?._job;
      if (!wanted || !job?.statusUrl.startsWith("/")) return reply;

      // A model cannot open a URL, so the note names the tool that reads the job's status.
      const url = new URL(job.statusUrl, "http://api.invalid");
      const status = await callOf(url, operation.api, registry, call.identity.caller);
      const way = status
        ? `Call ${status.name} with the arguments in \`next\` to see how the job ends.`
        : "No tool reads its status address, so look for its outcome later with a read-only tool.";
      const _job = { ...job, hint: `${job.hint} ${way}`, next: status };
      return { ...reply, notes: { ...reply.notes, _job } };
    },
  };
}

/** The call of a read-only tool whose route is this address. */
async function callOf(
  url: URL,
  api: string | undefined,
  registry: ToolRegistry,
  caller: Caller,
): Promise<{ name: string; arguments: Arguments } | undefined> {
  const matches = (await registry.allowed(caller)).flatMap(({ route = "", definition }) => {
    const template = /(?:^| )GET (\/[^?]*)/.exec(route)?.[1];
    if (!template || !definition.annotations.readOnlyHint) return [];
    const matcher = compileUriTemplate(template.replace(/\/$/, ""));
    const values = matcher.match(url.pathname.replace(/\/$/, ""));
    return values ? [{ definition, values, rank: matcher.specificity }] : [];
  });
  // `/jobs/latest` describes an address better than `/jobs/{id}`.
  for (const { definition, values } of matches.toSorted((a, b) => b.rank - a.rank)) {
    const tool = await registry.load(definition.name);
    const operation = "handler" in tool ? tool.operation : tool;
    if (!operation || operation.api !== api) continue;
    const schemas = (definition.inputSchema.properties ?? {}) as Record<string, { type?: string }>;
    const given = (operation.parameters ?? []).flatMap(({ name, in: place, argument = name }) => {
      const text = place === "path" ? own(values, name) : url.searchParams.get(name);
      if (text == null || !Object.hasOwn(schemas, argument)) return [];
      const isNumber = ["integer", "number"].includes(schemas[argument]?.type ?? "");
      return [[argument, isNumber ? Number(text) : text] as const];
    });
    return { name: definition.name, arguments: Object.fromEntries(given) };
  }
  return undefined;
}
