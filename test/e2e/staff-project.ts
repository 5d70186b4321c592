import { afterAll, beforeAll } from "vitest";
import { type Stub, startStub } from "../../src/runtime/testing/stub.js";
import { type Connection, connect } from "../support/clients.js";
import { build, succeed, workspace } from "../support/project.js";
import { json, object, specOf, text } from "../support/specs.js";

const ref = (name: string) => ({ $ref: `#/components/schemas/${name}` });
const list = (items: object) => ({ type: "array", items });
const long = { type: "integer", format: "int64" };
const file = { type: "string", format: "binary" };
const query = (name: string, required = false) => ({ name, in: "query", required, schema: text });
const wrapped = (data: object, beside = {}) => ({
  responses: { 200: json(object({ code: { type: "integer" }, msg: text, data, ...beside })) },
});

const shared = {
  id: long,
  name: text,
  phone: text,
  idCard: text,
  salary: { type: "number" },
  hiredAt: { type: "string", format: "date-time" },
  tags: list(text),
  address: ref("Address"),
  dept: object({ id: long, name: text }),
};

const SPEC = specOf(
  {
    "GET /staff/{id}": wrapped(ref("StaffView"), { roleIds: list(long) }),
    "PUT /staff/{id}": { requestBody: json(ref("StaffForm")), ...wrapped(text) },
    "GET /ward/get": { parameters: [query("id")], ...wrapped(object({ name: text, floor: text })) },
    "POST /ward/update": {
      parameters: [query("wardId", true), query("name", true), query("floor")],
      ...wrapped(text),
    },
    "GET /notes/{no}": {},
    "GET /files/{name}": {
      responses: { 200: { content: { "application/octet-stream": { schema: file } } } },
    },
    "GET /legacy": { responses: { 200: { content: { "*/*": { schema: text } } } } },
    "PUT /notes": { requestBody: json(object({ no: text, title: text, body: text })) },
  },
  {
    components: {
      schemas: {
        Address: object({ city: text, street: text, geo: { ...text, readOnly: true } }, ["street"]),
        StaffView: object({ ...shared, createdBy: text }),
        StaffForm: object({ ...shared, roleIds: list(long), org: text }, ["name"]),
      },
    },
  },
);

const MANIFEST = `
version: 1
name: staff
api:
  source: spec.json
  dialect: spring
  dates: { format: "yyyy-MM-dd HH:mm:ss", zone: Asia/Shanghai }
  envelope: { field: code, success: [0], message: msg, data: data }
redact:
  everywhere: [idCard]
tools:
  edit_staff:
    operation: PUT /staff/{id}
    mergeFrom: GET /staff/{id}
    args:
      body_id: { from: body.id, hidden: true }
      org: { value: north }
  get_staff: GET /staff/{id}
  get_file: GET /files/{name}
  get_legacy: GET /legacy
  save_note: { operation: PUT /notes, envelope: false, mergeFrom: false }
  rename_staff:
    uses: ["GET /staff/{id}", "PUT /staff/{id}"]
    input: { name: { type: string } }
  raise_staff:
    operation: PUT /staff/{id}
    handler: true
  edit_ward:
    operation: POST /ward/update
    mergeFrom: { operation: GET /ward/get, args: { id: wardId }, ifMatch: false }
  edit_note:
    operation: PUT /notes
    mergeFrom: GET /notes/{no}
`;

const HANDLER = `import type { Handler } from "../generated/handlers/rename_staff.js";

const handler: Handler = async ({ name }, { api }) => {
  const { data } = await api["GET /staff/{id}"]({ id: "9" });
  const phone: string | null | undefined = data?.phone;
  await api["PUT /staff/{id}"]({ id: "9", name, phone, tags: new Set(["a"]) as never });
  if (name === "throw") throw new Error("A bug");
  if (name === "cycle") return ((loop: unknown[]) => (loop.push(loop), { loop }))([]);
  return { byName: new Map([[name, new Set([1, 2])]]) };
};

export default handler;
`;

const WRAPPER = `import type { Handler } from "../generated/handlers/raise_staff.js";

const handler: Handler = (args, { upstream }) => upstream({ ...args, salary: 20 });

export default handler;
`;

/** One built server over a made-up Spring service, which the tests of editing share. */
export function useStaffProject() {
  const space = workspace();
  const running = {} as Connection & { project: string; stub: Stub };

  beforeAll(async () => {
    space.write("spec.json", SPEC);
    const project = await space.create("staff", ["--from", space.write("mcp.yaml", MANIFEST)]);
    space.write("staff/src/handlers/rename_staff.ts", HANDLER);
    space.write("staff/src/handlers/raise_staff.ts", WRAPPER);
    await succeed(build(project));
    const stub = await startStub();
    const env = { API_BASE_URL: stub.url, API_RETRIES: "0", API_BREAKER_THRESHOLD: "0" };
    Object.assign(running, { project, stub }, await connect(project, env));
  });

  afterAll(async () => {
    await running.client?.close();
    await running.stub?.close();
    space.remove();
  });
  return running;
}
