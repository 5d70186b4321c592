import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { type Diagnostic, KilnError } from "../../../src/compiler/diagnostics/diagnostic.js";
import { assembleSource } from "../../../src/compiler/openapi/assemble.js";
import { parseSpec } from "../../../src/compiler/openapi/parse.js";
import type { Source } from "../../../src/compiler/openapi/source.js";
import { pointerTo, valueAtPointer } from "../../../src/base/json.js";

async function assemble(text: string): Promise<Source> {
  const parsed = parseSpec(Buffer.from(text), "spec");
  return assembleSource(parsed, { kind: "file", location: "spec" }, { cwd: tmpdir() });
}

/** Reads YAML text or an object, and checks that reading the result again changes nothing. */
export async function read(spec: string | object): Promise<Source> {
  const source = await assemble(typeof spec === "string" ? spec : JSON.stringify(spec, null, 2));
  const printed = JSON.stringify(source.document);
  const again = await assemble(printed);
  expect(JSON.stringify(again.document)).toBe(printed);
  expect(again.diagnostics).toEqual([]);
  return source;
}

export function at(source: Source, ...keys: (string | number)[]): unknown {
  return valueAtPointer(source.document, pointerTo("", ...keys));
}

export function codes(source: Source): string[] {
  return source.diagnostics.map(({ code }) => code);
}

/** The first error of a run that must stop. */
export async function refusal(run: () => unknown): Promise<Diagnostic> {
  const error: unknown = await Promise.resolve()
    .then(run)
    .then(
      () => "no error",
      (thrown: unknown) => thrown,
    );
  if (!(error instanceof KilnError)) throw new Error("Expected a KilnError", { cause: error });
  return error.diagnostics.find(({ severity }) => severity === "error")!;
}

export function folderWith(files: Record<string, string | Uint8Array>): string {
  const folder = mkdtempSync(join(tmpdir(), "mcpkiln 规范 "));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

type Route = string | ((response: ServerResponse) => void);

export async function serve(routes: Record<string, Route>) {
  const requests: IncomingMessage[] = [];
  const server = createServer((request, response) => {
    requests.push(request);
    const route = routes[(request.url ?? "").replace(/\?.*/, "")];
    if (typeof route === "function") route(response);
    else response.writeHead(route === undefined ? 404 : 200).end(route);
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  const close = (): void => {
    server.closeAllConnections();
    server.close();
  };
  onTestFinished(close);
  return { origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests, close };
}

/** A 3.0 spec whose one operation takes a body of this schema. */
export function specPosting(schema: unknown, rest: object = {}): string {
  const post = { requestBody: { content: { "application/json": { schema } } } };
  return JSON.stringify({ openapi: "3.0.3", paths: { "/a": { post } }, ...rest }, null, 2);
}

export const BODY = ["paths", "/a", "post", "requestBody", "content", "application/json", "schema"];
