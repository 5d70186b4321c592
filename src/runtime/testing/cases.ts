import { describe, expect, it } from "vitest";
import type {
  ExpectedRequest,
  PromptCase,
  ResourceCase,
  ToolCase,
  ExpectedPart,
} from "../../contract/test-cases.js";
import type { StubReply, StubRequest } from "./stub.js";
import { errorOf, type TestServer } from "./test-server.js";

const SUCCESS = { json: { answeredBy: "the stub" } };

/** Has the stub answer any dictionary's read, and gives the list that the other requests go into. */
function answer(
  { stub }: TestServer,
  sends: ExpectedRequest | undefined,
  replyTo: (request: StubRequest) => StubReply = () => SUCCESS,
): StubRequest[] {
  const requests: StubRequest[] = [];
  stub.reply((request) => {
    const replies = (sends?.dictionaries ?? [])
      .filter(({ method, url }) => method === request.method && url === request.url)
      .flatMap(({ reply }) => reply);
    if (replies.length > 0) return { json: replies };
    requests.push(request);
    return replyTo(request);
  });
  return requests;
}

export function testTool(
  server: TestServer,
  name: string,
  { valid, reads, keeps, asks, sends, testsFailure, invalid }: ToolCase,
): void {
  const user = asks && { answers: [true] };
  const isRead = (request?: StubRequest): boolean =>
    reads !== undefined && request?.method === reads.method && request.url === reads.url;
  describe(name, () => {
    if (sends) {
      const kept = keeps ? ", and keeps the other fields" : "";
      it(`sends ${sends.method} ${sends.url}${kept}`, async () => {
        const requests = answer(server, sends, (request) =>
          isRead(request) ? { json: reads?.reply } : SUCCESS,
        );
        expect(errorOf(await server.call(name, valid, user))).toBeUndefined();
        // A question may read the record too, to show it.
        const isShown = ({ method }: StubRequest): boolean =>
          asks === true && method !== sends.method;
        const [write, ...others] = requests.filter((each) => !isRead(each) && !isShown(each));
        expect(others).toEqual([]);
        if (reads) expect([requests[0], requests.at(-1)].map(isRead)).toEqual([true, true]);
        await expectRequest(write, sends);
        const sent = `${write?.url} ${String(write?.body)}`.replaceAll(/%20|\+/g, " ");
        const text = sent.replaceAll(/(?:%[\dA-F]{2})+/g, decodeURIComponent);
        for (const field of keeps ?? []) expect(text).toContain(`stored ${field}`);
      });
    } else if (!valid) it.todo("sends its request (no valid input could be made up)");

    if (testsFailure) {
      it("turns an upstream failure into a structured error", async () => {
        server.stub.reply({ status: 500, json: { message: "The stub failed" } });
        const result = await server.call(name, valid, user);
        expect(errorOf(result)).toMatchObject({ ok: false, code: "UPSTREAM_ERROR", status: 500 });
        expect(result.structuredContent).toBeUndefined();
      });
    }

    if (invalid) {
      it("refuses invalid input without a request", async () => {
        server.stub.reply(SUCCESS);
        const result = await server.call(name, { ...valid, ...invalid });
        expect(errorOf(result)).toMatchObject({ ok: false, code: "INVALID_ARGUMENTS" });
        expect(server.stub.requests).toEqual([]);
      });
    }
  });
}

export function testResource(
  server: TestServer,
  name: string,
  { uri, sends, ...content }: ResourceCase,
): void {
  describe(name, () => {
    it("is listed", async () => {
      const { resources } = await server.client.listResources();
      const { resourceTemplates } = await server.client.listResourceTemplates();
      expect([...resources, ...resourceTemplates].map((resource) => resource.name)).toContain(name);
    });
    if (uri === undefined) return;

    it(`reads ${uri}`, async () => {
      const requests = answer(server, sends);
      const { contents } = await server.client.readResource({ uri });
      // The URI is not compared, since `redact` may mask a value in it.
      expect(contents).toMatchObject([content]);
      if (sends) await expectRequest(requests[0], sends);
    });

    if (sends) {
      it("answers not found when the upstream does", async () => {
        answer(server, sends, () => ({ status: 404 }));
        await expect(server.client.readResource({ uri })).rejects.toMatchObject({
          data: { uri: expect.any(String) },
        });
      });
    }
  });
}

export function testPrompt(
  server: TestServer,
  name: string,
  { valid, sends, says, required }: PromptCase,
): void {
  describe(name, () => {
    it("is listed with its required arguments", async () => {
      const { prompts } = await server.client.listPrompts();
      const prompt = prompts.find((each) => each.name === name);
      expect(
        prompt && (prompt.arguments ?? []).filter((each) => each.required).map((each) => each.name),
      ).toEqual(required);
    });

    if (valid) {
      it("gives its messages", async () => {
        const requests = answer(server, sends);
        const { messages } = await server.client.getPrompt({ name, arguments: valid });
        const texts = messages.flatMap(({ content }) =>
          content.type === "text" ? [content.text] : [],
        );
        expect(messages).not.toEqual([]);
        if (says) expect(texts).toContainEqual(expect.stringContaining(says));
        // Embedded resources make their requests first.
        if (sends) await expectRequest(requests.at(-1), sends);
      });
    }

    if (required.length > 0) {
      it("refuses missing arguments without a request", async () => {
        server.stub.reply(SUCCESS);
        await expect(server.client.getPrompt({ name, arguments: {} })).rejects.toThrow(required[0]);
        expect(server.stub.requests).toEqual([]);
      });
    }
  });
}

export async function expectRequest(
  actual: StubRequest | undefined,
  expected: ExpectedRequest,
): Promise<void> {
  const { headers = {}, dictionaries: _read, ...rest } = expected;
  expect(
    actual && { method: actual.method, url: actual.url, ...(await bodyOf(actual, expected)) },
  ).toEqual(rest);
  expect(actual?.headers).toMatchObject(headers);
}

async function bodyOf(
  request: StubRequest,
  expected: ExpectedRequest,
): Promise<Partial<ExpectedRequest>> {
  const { body } = request;
  if (expected.parts) return { parts: await partsOf(request) };
  if (expected.base64 !== undefined) return { base64: body.toString("base64") };
  if (body.length === 0 && expected.text === undefined) return {};
  return "json" in expected ? { json: JSON.parse(body.toString()) } : { text: body.toString() };
}

async function partsOf({ headers, body }: StubRequest): Promise<ExpectedPart[]> {
  // The parser takes only form-data, and the other multipart types are laid out alike.
  const type = headers["content-type"]?.replace(/^multipart\/[\w-]+/, "multipart/form-data") ?? "";
  const form = await new Response(body, { headers: { "content-type": type } }).formData();
  return Promise.all(
    [...form].map(async ([name, value]): Promise<ExpectedPart> => {
      if (typeof value === "string") return [name, value];
      return [
        name,
        { filename: value.name, base64: Buffer.from(await value.arrayBuffer()).toString("base64") },
      ];
    }),
  );
}
