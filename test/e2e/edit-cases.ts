// Updates as real APIs have them. Each case has one stored record, which a write replaces unless `save` says otherwise.
import type { StubReply, StubRequest } from "../../src/runtime/testing/stub.js";
import { object, text } from "../support/specs.js";

type Fields = Record<string, unknown>;

export interface EditCase {
  update: string;
  /** The rest of the update's operation. */
  about?: object;
  schema: object;
  /** Its query, if any, names the read's parameters. */
  read?: string;
  readSchema?: object;
  stored?: Fields;
  shown?: (record: Fields, request: StubRequest) => StubReply;
  save?: (stored: Fields, body: Fields) => Fields;
  args: Fields;
  /** The record afterwards. Without it, the call must fail with nothing written. */
  after?: Fields;
  /** The result's `_edit`. */
  note?: object;
  /** What the failure must say. */
  says?: string;
}

const whole = { type: "integer" };
const flag = { type: "boolean" };
const list = (items: object) => ({ type: "array", items });
const kind = (name: string) => ({ ...text, enum: [name] });
const patch = (stored: Fields, body: Fields) => ({ ...stored, ...body });
const missing = () => ({ status: 404, json: {} });

const hiveFields = { name: text, notes: text, frames: whole, inspected: flag };
const clover = { name: "Clover", notes: "New queen in May", frames: 10, inspected: false };
export const hive = {
  read: "GET /hives/{id}",
  update: "PUT /hives/{id}",
  schema: object(hiveFields),
  stored: clover,
};
export const skep = { ...hive, read: undefined, update: "PUT /skeps/{id}" };
const planFields = { id: whole, name: text, hospitals: list(text) };
const plan = {
  read: "GET /plans/{planId}/form",
  update: "PUT /plans/{id}",
  schema: object(planFields),
  stored: { id: 1, name: "基础版", hospitals: ["一院"] },
};
export const staff = {
  read: "GET /staff/{id}",
  update: "PUT /staff/{id}",
  schema: object({
    name: text,
    note: text,
    status: text,
    code: text,
    password: text,
    dept: object({ deptId: whole, deptName: text }),
    manager: object({ userId: whole, userName: text }),
    address: object({ cityId: whole, type: text, street: text }),
    pay: {
      oneOf: [
        object({ type: kind("card"), last4: text }, ["type"]),
        object({ type: kind("bank"), iban: text }, ["type"]),
      ],
    },
    contact: { oneOf: [object({ email: text }), object({ phone: text, extension: text })] },
  }),
};
const profile = {
  read: "GET /me/info",
  update: "PUT /me/info",
  schema: object({ id: whole, name: text, phone: text }),
  stored: { id: 1, name: "Admin", phone: "1" },
};
const ward = {
  read: "GET /system/ward/{wardId}",
  update: "PUT /system/ward",
  schema: object({ wardId: whole, wardName: text, remark: text, bedIds: list(whole) }),
  stored: { wardId: 6, wardName: "旧", remark: "备注", bedIds: [1, 2] },
  shown: (record: Fields) => ({ json: { ...record, bedIds: null } }),
};
const tenant = {
  read: "GET /system/tenant/get?id",
  update: "PUT /system/tenant/update",
  schema: object({ id: whole, name: text, mobile: text }, ["name"]),
  stored: { id: 3, name: "甲", mobile: "1" },
};
const drug = {
  read: "GET /drug/detail?id",
  update: "POST /drug/saveOrUpdate",
  schema: object({ id: whole, name: text, spec: text }),
};
const selective = {
  read: "GET /wards/{id}",
  update: "PUT /wards/{id}",
  about: { "x-update": { kind: "selective", subject: "WardMapper.updateById", resets: ["beds"] } },
  schema: object({ name: text, floor: whole, beds: list(text) }),
  stored: { name: "A", floor: 1, beds: ["1"] },
};
const hook = {
  read: "GET /hooks/{id}",
  update: "PATCH /hooks/{id}",
  schema: object({ url: text, events: list(text) }),
  readSchema: object({ id: whole, url: text, events: list(text), updated_at: text }),
  stored: { id: 1, url: "a", events: ["issues"], updated_at: "2025-01-01T00:00:00Z" },
  args: { id: 1, url: "b" },
};
const nested = (field: string, stored: Fields, given: Fields, after = given): EditCase => ({
  ...staff,
  stored: { name: "Ann", [field]: stored },
  args: { id: 1, [field]: given },
  after: { name: "Ann", [field]: after },
});

export const EDIT_CASES: Record<string, EditCase> = {
  "keeps the other fields": {
    ...hive,
    args: { id: 1, inspected: true },
    after: { ...clover, inspected: true },
  },
  "creates after a 404 from its own path": {
    ...hive,
    stored: undefined,
    shown: (record) => (record ? { json: record } : missing()),
    args: { id: 2, name: "Heather" },
    after: { name: "Heather" },
  },
  "writes nothing after a 404 from another path": {
    ...plan,
    shown: missing,
    args: { id: 1, name: "改名" },
  },
  "writes nothing after a 403": {
    ...hive,
    shown: () => ({ status: 403 }),
    args: { id: 1, frames: 1 },
  },
  "asks about part of a record that has no read": {
    ...skep,
    args: { id: 1, inspected: true },
    says: "name, notes, frames",
  },
  "GitHub: asks about part of a secret, whose read gives only its name": {
    read: "GET /secrets/{id}",
    update: "PUT /secrets/{id}",
    about: { summary: "Create or update a secret" },
    schema: object({ encrypted_value: text, key_id: text }),
    readSchema: object({ name: text }),
    args: { id: 1, key_id: "k" },
    says: "encrypted_value",
  },
  "sends a whole record that has no read": {
    ...skep,
    args: { id: 1, ...clover, frames: 12 },
    after: { ...clover, frames: 12 },
  },
  "sends one id in the path and the body": {
    ...plan,
    args: { id: 1, name: "改名" },
    after: { ...plan.stored, name: "改名" },
  },
  "takes no second id": { ...plan, args: { id: 1, body_id: 2, name: "改错" }, says: "body_id" },
  "sends the path's id under the body's name, with no read": {
    update: "PUT /depts/{deptId}",
    schema: object({ id: text, name: text }),
    args: { deptId: 6, name: "新" },
    after: { id: "6", name: "新" },
  },
  "asks about a field that the read lacks": {
    ...plan,
    read: "GET /covers/{id}/detail",
    update: "PUT /covers/{id}",
    readSchema: object({ id: whole, name: text }),
    shown: ({ id, name }) => ({ json: { id, name } }),
    args: { id: 1, name: "改名" },
    says: "hospitals",
  },
  "does not ask about a password": {
    read: "GET /relays/{id}",
    update: "PUT /relays/{id}",
    schema: object({ host: text, password: text }),
    readSchema: object({ host: text }),
    stored: { host: "a" },
    args: { id: 1, host: "b" },
    after: { host: "b" },
  },
  "leaves out a password that the service masks": {
    ...staff,
    stored: { name: "Ann", password: "******" },
    save: patch,
    args: { id: 1, note: "new" },
    after: { name: "Ann", password: "******", note: "new" },
  },
  "never gives one person another's fields": {
    ...profile,
    args: { id: 2, phone: "2" },
    says: "another id",
  },
  "edits the caller's own record": {
    ...profile,
    args: { phone: "2" },
    after: { ...profile.stored, phone: "2" },
  },
  "writes nothing when the read gives another record": {
    ...plan,
    args: { id: 2, name: "改名" },
    says: "another id",
  },
  "renames a record that its path names": {
    read: "GET /keepers/{username}",
    update: "PUT /keepers/{username}",
    schema: object({ username: text, city: text }),
    stored: { username: "7", city: "Oslo" },
    args: { username: 7, body_username: "ann" },
    after: { username: "ann", city: "Oslo" },
  },
  "does not take an error for the record": {
    ...staff,
    stored: { status: "error", message: "Try later" },
    args: { id: 1, note: "new" },
  },
  "does not take an unknown wrapper for the record": {
    ...staff,
    stored: { code: "0", data: { name: "Ann" } },
    args: { id: 1, note: "new" },
  },
  "asks about a value that the service masks": {
    ...staff,
    stored: { name: "张*" },
    args: { id: 1, note: "new" },
    says: "name",
  },
  "refuses the service's stars from the model": {
    ...staff,
    stored: { name: "Ann" },
    args: { id: 1, password: "********" },
    says: "password",
  },
  "keeps stars that are no mask": {
    ...staff,
    stored: { name: "0 0 * * * ?", code: "/api/**", status: "**urgent**" },
    args: { id: 1, note: "src/**/*.ts" },
    after: { name: "0 0 * * * ?", code: "/api/**", status: "**urgent**", note: "src/**/*.ts" },
  },
  "replaces another department": nested("dept", { deptId: 1, deptName: "Old" }, { deptId: 2 }),
  "replaces another manager": nested("manager", { userId: 1, userName: "Old" }, { userId: 2 }),
  "merges an address, whose city is no key": nested(
    "address",
    { cityId: 1, type: "home", street: "Elm" },
    { cityId: 2, type: "work" },
    { cityId: 2, type: "work", street: "Elm" },
  ),
  "replaces another branch of a union": nested(
    "pay",
    { type: "card", last4: "1234" },
    { type: "bank", iban: "DE1" },
  ),
  "replaces a branch that has no tag": nested("contact", { email: "a@b.test" }, { phone: "1" }),
  "merges the same branch": nested(
    "contact",
    { phone: "1", extension: "2" },
    { phone: "3" },
    { phone: "3", extension: "2" },
  ),
  "reports a write that did not take": {
    ...hive,
    save: (stored) => stored,
    args: { id: 1, frames: 12 },
    after: clover,
    note: { notApplied: ["frames"] },
  },
  "does not report a value that the service tidied": {
    ...hive,
    save: (_, body) => ({ ...body, name: String(body.name).trim() }),
    args: { id: 1, name: " Ling " },
    after: { ...clover, name: "Ling" },
  },
  "reports a field that the service dropped": {
    ...hive,
    read: "GET /yards/{id}",
    update: "PUT /yards/{id}",
    readSchema: object({ ...hiveFields, keepers: list(text), version: whole }),
    stored: { ...clover, keepers: ["Ines"], version: 1 },
    save: (_, body) => ({ ...body, keepers: [], version: 2 }),
    args: { id: 1, frames: 12 },
    after: { ...clover, frames: 12, keepers: [], version: 2 },
    note: { alsoChanged: { keepers: ["Ines"] } },
  },

  "RuoYi: asks about related records that the read leaves null": {
    ...ward,
    args: { wardId: 6, wardName: "新" },
    says: "bedIds",
  },
  "RuoYi: finds the read by an id that is only in the body": {
    ...ward,
    args: { wardId: 6, wardName: "新", bedIds: [1] },
    after: { ...ward.stored, wardName: "新", bedIds: [1] },
  },
  "RuoYi: needs that id": { ...ward, args: { wardName: "新", bedIds: [] }, says: "wardId" },
  "RuoYi-Plus: takes the record from beside its relations": {
    read: "GET /system/user/{userId}",
    update: "PUT /system/user",
    schema: object({ userId: whole, nickName: text, email: text, roleIds: list(whole) }),
    readSchema: object({
      user: object({ userId: whole, nickName: text, email: text }),
      roleIds: list(whole),
    }),
    stored: { userId: 2, nickName: "若", email: "a", roleIds: [4] },
    shown: ({ roleIds, ...user }) => ({ json: { user, roleIds } }),
    args: { userId: 2, email: "b" },
    after: { userId: 2, nickName: "若", email: "b", roleIds: [4] },
  },
  "RuoYi: sends a change of status as given": {
    update: "PUT /system/ward/changeStatus",
    schema: object({ wardId: whole, wardName: text, status: text }),
    args: { wardId: 6, status: "1" },
    after: { wardId: 6, status: "1" },
  },
  "yudao: pairs /update with /get": {
    ...tenant,
    args: { id: 3, mobile: "2" },
    after: { ...tenant.stored, mobile: "2" },
  },
  "JeecgBoot: pairs a POST to /edit with /queryById": {
    ...tenant,
    read: "GET /sys/position/queryById?id",
    update: "POST /sys/position/edit",
    args: { id: 3, mobile: "2" },
    after: { ...tenant.stored, mobile: "2" },
  },
  "an upsert with no id creates": { ...drug, args: { name: "甲" }, after: { name: "甲" } },
  "an upsert with an unknown id inserts nothing": {
    ...drug,
    shown: missing,
    args: { id: 9, name: "乙" },
  },
  "an upsert with an id merges": {
    ...drug,
    stored: { id: 1, name: "甲", spec: "5mg" },
    args: { id: 1, name: "乙" },
    after: { id: 1, name: "乙", spec: "5mg" },
  },
  "merges a POST that says it replaces": {
    ...hive,
    read: "GET /tasks/{id}",
    update: "POST /tasks/{id}",
    about: { summary: "Replace a task" },
    args: { id: 1, frames: 1 },
    after: { ...clover, frames: 1 },
  },
  "sends a selective update only what it resets": {
    ...selective,
    args: { id: 1, name: "B" },
    save: (stored, body) => ({ ...stored, sent: body, ...body }),
    after: { ...selective.stored, name: "B", sent: { name: "B", beds: ["1"] } },
  },
  "GitHub: sends an action as given": {
    update: "PUT /pulls/{id}/merge",
    about: { summary: "Merge a pull request" },
    schema: object({ commit_title: text, sha: text, merge_method: text }),
    args: { id: 1, merge_method: "squash" },
    after: { merge_method: "squash" },
  },
  "Komga: sends a PATCH as given, and ignores its timestamp": {
    ...hook,
    save: (stored, body) => ({
      ...stored,
      ...body,
      updated_at: "2025-02-02T00:00:00Z",
      sent: Object.keys(body),
    }),
    after: { ...hook.stored, url: "b", updated_at: "2025-02-02T00:00:00Z", sent: ["url"] },
  },
  "sends a PATCH whose record cannot be read": {
    ...hook,
    shown: () => ({ status: 403 }),
    after: { url: "b" },
  },
  "Gitea: reports what a PATCH reset": {
    ...hook,
    save: (stored, body) => ({ ...stored, events: ["push"], ...body }),
    after: { ...hook.stored, url: "b", events: ["push"] },
    note: { alsoChanged: { events: ["issues"] } },
  },
  "Kubernetes: keeps the metadata of what it replaces": {
    read: "GET /namespaces/{namespace}/configmaps/{name}",
    update: "PUT /namespaces/{namespace}/configmaps/{name}",
    about: { description: "replace the specified ConfigMap" },
    schema: object({
      kind: text,
      metadata: object({ name: text, uid: text, resourceVersion: text }),
      data: { type: "object", additionalProperties: text },
    }),
    stored: {
      kind: "ConfigMap",
      metadata: { name: "7", uid: "u", resourceVersion: "1" },
      data: { a: "1", b: "2" },
    },
    save: (_, body) => ({
      ...body,
      metadata: { ...(body.metadata as Fields), resourceVersion: "2" },
    }),
    args: { namespace: 1, name: 7, data: { b: "3" } },
    after: {
      kind: "ConfigMap",
      metadata: { name: "7", uid: "u", resourceVersion: "2" },
      data: { a: "1", b: "3" },
    },
  },
};
