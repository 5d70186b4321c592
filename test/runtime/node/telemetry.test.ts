import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, expect, it, onTestFinished } from "vitest";
import { startStub } from "../../../src/runtime/testing/stub.js";
import { connect } from "../../support/clients.js";
import { buildInProcess, workspace } from "../../support/project.js";
import { specOf } from "../../support/specs.js";

const space = workspace();
afterAll(() => space.remove());

const SDK = `
import { metrics, trace } from "@opentelemetry/api";
import { OTLPMetricExporter } from "@opentelemetry/exporter-metrics-otlp-http";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { MeterProvider, PeriodicExportingMetricReader } from "@opentelemetry/sdk-metrics";
import { BasicTracerProvider, BatchSpanProcessor } from "@opentelemetry/sdk-trace-base";

const spanProcessors = [new BatchSpanProcessor(new OTLPTraceExporter())];
trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors }));
const readers = [new PeriodicExportingMetricReader({ exporter: new OTLPMetricExporter() })];
metrics.setGlobalMeterProvider(new MeterProvider({ readers }));
`;
const [TRACE_ID, HOST_SPAN] = ["0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"];
const ID_CARD = "11010519491231002X";

it("traces a call from the host down to each request, and records none of its data", async () => {
  const from = space.write(
    "spec.json",
    specOf({ "GET /members/{id}": { operationId: "getMember" } }),
  );
  const project = await buildInProcess(space, "project", from);
  space.write("project/sdk.mjs", SDK);
  const [api, collector] = await Promise.all([startStub(), startStub()]);
  for (const stub of [api, collector]) onTestFinished(() => stub.close());
  api.reply(() => ({ status: api.requests.length === 1 ? 503 : 404, json: { message: ID_CARD } }));
  collector.reply({ json: {} });

  const env = {
    API_BASE_URL: api.url,
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
    NODE_OPTIONS: `--import ${pathToFileURL(join(project, "sdk.mjs")).href}`,
  };
  const { client, log } = await connect(project, env, "2.x legacy");
  const _meta = { traceparent: `00-${TRACE_ID}-${HOST_SPAN}-01` };
  await client.callTool({ name: "get_member", arguments: { id: ID_CARD }, _meta });
  await client.callTool({ name: ID_CARD }).catch(() => {});
  await client.callTool({ name: "get_member", arguments: {} });
  await client.close();

  const exported = (path: string) =>
    collector.requests
      .filter(({ url }) => url === path)
      .map(({ body }) => JSON.parse(String(body)));
  const [first, second, call, unknown, invalid] =
    exported("/v1/traces")[0].resourceSpans[0].scopeSpans[0].spans;
  expect(call).toMatchObject({
    name: "tools/call get_member",
    traceId: TRACE_ID,
    parentSpanId: HOST_SPAN,
    status: { code: 2 },
  });
  expect(unknown.name).toBe("tools/call");
  const attribute = (span: typeof call, name: string) =>
    span.attributes.find(({ key }: { key: string }) => key === name)?.value.stringValue;
  const keys = ["gen_ai.operation.name", "error.type", "rpc.response.status_code"];
  expect(
    [call, unknown, invalid].map((span) => [
      span.status.code,
      ...keys.map((key) => attribute(span, key)),
    ]),
  ).toEqual([
    [2, "execute_tool", "tool_error", undefined],
    [0, "execute_tool", undefined, "-32602"],
    [0, "execute_tool", "tool_error", undefined],
  ]);
  for (const [index, span] of [first, second].entries()) {
    expect(span).toMatchObject({ name: "GET /members/{id}", parentSpanId: call.spanId });
    expect(api.requests[index]?.headers.traceparent).toBe(`00-${TRACE_ID}-${span.spanId}-01`);
  }
  const { metrics } = exported("/v1/metrics")[0].resourceMetrics[0].scopeMetrics[0];
  expect(metrics.map(({ name }: { name: string }) => name)).toEqual([
    "http.client.request.duration",
    "mcp.server.operation.duration",
  ]);
  expect(collector.requests.map(({ body }) => String(body)).join()).not.toContain(ID_CARD);
  expect(log()).toContain('"route":"GET /members/{id}"');
});
