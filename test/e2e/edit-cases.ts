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
    dept: object({ deptId: whole, deptCode: text, deptName: text }),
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
const anything = { type: "object" };
const account = {
  read: "GET /sys/user/queryById?id",
  update: "PUT /sys/user/edit",
  schema: anything,
  readSchema: object({ id: whole, realname: text, phone: text }),
  stored: { id: 7, realname: "若", phone: "1" },
};
const pets = {
  oneOf: [
    object({ id: whole, type: kind("cat"), name: text, lives: whole }, ["type"]),
    object({ id: whole, type: kind("dog"), name: text, breed: text }, ["type"]),
  ],
};
const cat = { id: 1, type: "cat", name: "Tom", lives: 9 };
const article = {
  read: "GET /articles/{id}",
  update: "PUT /articles/{id}",
  schema: object({ title: text, name: text, status: text, code: text, message: text, body: text }),
  args: { id: 1, body: "new" },
};
const bureau = {
  read: "GET /bureaus/{id}/detail",
  update: "PUT /bureaus/{id}",
  schema: object({ name: text, code: text, floor: whole }),
  readSchema: object({
    retCode: text,
    code: whole,
    info: text,
    bureau: object({ name: text, code: text, floor: whole }),
  }),
  stored: { name: "甲", code: null, floor: 1 },
  args: { id: 1, floor: 2 },
};
const claim = {
  read: "GET /claims/{id}",
  update: "PUT /claims/{id}",
  schema: object({
    note: text,
    creditedAmount: whole,
    visitTime: text,
    savedOn: text,
    gmtModified: whole,
    lock_version: whole,
    site: object({ city: text, geo: { ...text, readOnly: true } }),
  }),
  args: { id: 1, note: "b" },
};
/** The service changes `was` to `is` by itself. */
const changing = (was: Fields, is: Fields, alsoChanged?: Fields): EditCase => ({
  ...claim,
  stored: { note: "a", ...was },
  save: (_, body) => ({ ...body, ...is }),
  after: { note: "b", ...is },
  note: alsoChanged && { alsoChanged },
});
/** The second read gives this. */
const readAgain = (again: (record: Fields) => StubReply) => ({
  ...hive,
  shown: (record: Fields) => (record.frames === 10 ? { json: record } : again(record)),
  args: { id: 1, frames: 12 },
  after: { ...clover, frames: 12 },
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
  "nor the fields of a caller whose read shows no id": {
    ...profile,
    stored: { name: "Admin", phone: "1" },
    args: { id: 2, phone: "2" },
    says: "no id",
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
  "JeecgBoot: merges an undescribed map by the id inside it": {
    ...account,
    args: { body: { id: 7, phone: "2" } },
    after: { ...account.stored, phone: "2" },
  },
  "needs that id": { ...account, args: { body: { phone: "2" } }, says: "body.id" },
  "checks that id": { ...account, args: { body: { id: 8, phone: "2" } }, says: "another id" },
  "merges an undescribed map from its /form": {
    ...hive,
    read: "GET /boxes/{id}/form",
    update: "PUT /boxes/{id}",
    schema: anything,
    args: { id: 1, body: { frames: 1 } },
    after: { ...clover, frames: 1 },
  },
  "does not take a wrapper for an undescribed map": {
    read: "GET /boxes/{id}/form",
    update: "PUT /boxes/{id}",
    schema: anything,
    stored: { code: "A07", msg: "稍后", data: clover },
    args: { id: 1, body: { frames: 1 } },
  },
  "asks about an undescribed map that has no read": {
    update: "PUT /crates/{id}",
    schema: anything,
    args: { id: 1, body: { frames: 1 } },
    says: "any that the record has",
  },
  "merges a union by the id inside it": {
    read: "GET /pets/{petId}",
    update: "PUT /pets",
    schema: pets,
    stored: cat,
    args: { body: { id: 1, type: "dog", breed: "pug" } },
    after: { id: 1, type: "dog", name: "Tom", breed: "pug" },
    note: { alsoChanged: { lives: 9 } },
  },
  "asks about part of a variant that has no read": {
    update: "PUT /strays",
    schema: pets,
    args: { body: { id: 1, type: "cat", lives: 8 } },
    says: "left out: name.",
  },
  "sends a whole variant that has no read": {
    update: "PUT /strays",
    schema: pets,
    args: { body: cat },
    after: cat,
  },
  "creates the only settings after a 404 from their own path": {
    ...hive,
    read: "GET /settings",
    update: "PUT /settings",
    shown: missing,
    args: { name: "A" },
    after: { name: "A" },
  },
  "creates by a POST that creates or replaces": {
    read: "GET /lots/{id}",
    update: "POST /lots",
    about: { summary: "Create or replace a lot" },
    schema: plan.schema,
    args: { name: "A" },
    after: { name: "A" },
  },
  "merges a POST that says what it clears": {
    ...plan,
    read: "GET /riders/{id}",
    update: "POST /riders",
    about: { description: "Fields that are left out are cleared." },
    args: { id: 1, name: "改名" },
    after: { ...plan.stored, name: "改名" },
  },
  "takes one id, which is optional in the query": {
    ...plan,
    read: "GET /terms/{id}",
    update: "PUT /terms",
    about: { parameters: [{ name: "id", in: "query", schema: whole }] },
    args: { id: 1, name: "改名" },
    after: { ...plan.stored, name: "改名" },
  },
  "finds the read by a number that is only in the body": {
    read: "GET /policies/{no}",
    update: "PUT /policies",
    schema: object({ policyNo: whole, holder: text, term: whole }),
    stored: { policyNo: 5, holder: "甲", term: 1 },
    args: { policyNo: 5, term: 2 },
    after: { policyNo: 5, holder: "甲", term: 2 },
  },
  "does not take a parent's id for the record's": {
    read: "GET /units/{id}",
    update: "PUT /units/{id}",
    schema: object({ parentUnitId: whole, name: text }),
    stored: { parentUnitId: 1, name: "a" },
    args: { id: 6, name: "b" },
    after: { parentUnitId: 1, name: "b" },
  },
  "checks an id that the schema leaves out": {
    ...hive,
    stored: { id: 2, ...clover },
    args: { id: 1, frames: 1 },
    says: "another id",
  },
  "does not take a problem's title for the record's": {
    ...article,
    stored: { type: "about:blank", title: "Not found", status: 404, detail: "No such article" },
  },
  "does not take an error's name for the record's": {
    ...hive,
    stored: { name: "TimeoutError", message: "Try later" },
    args: { id: 1, frames: 1 },
  },
  "does not take an unknown code for the record's": {
    ...article,
    stored: { code: "B0001", message: "系统繁忙" },
  },
  "merges a record that has a status and a message": {
    ...article,
    stored: { title: "A", status: "error", message: "Disk full" },
    after: { title: "A", status: "error", message: "Disk full", body: "new" },
  },
  "does not take a wrapper's code into the record": {
    ...bureau,
    shown: (record) => ({ json: { code: 0, bureau: record } }),
    after: { ...bureau.stored, floor: 2 },
  },
  "merges a nested record whose id stays": nested(
    "dept",
    { deptId: 1, deptCode: "A", deptName: "Old" },
    { deptId: 1, deptCode: "B" },
    { deptId: 1, deptCode: "B", deptName: "Old" },
  ),
  "reports an amount, although its name holds `edited`": changing(
    { creditedAmount: 5 },
    { creditedAmount: 0 },
    { creditedAmount: 5 },
  ),
  "reports a visit that moved": changing(
    { visitTime: "2020-01-01 08:00:00" },
    { visitTime: "2020-01-01 00:00:00" },
    { visitTime: "2020-01-01 08:00:00" },
  ),
  "does not report stamps, versions or what is derived": changing(
    { savedOn: "2020-01-01", gmtModified: 1, lock_version: 1, site: { city: "a", geo: "1" } },
    { savedOn: "2020-02-02", gmtModified: 2, lock_version: 2, site: { city: "a", geo: "2" } },
  ),
  "notes a read that lags": {
    ...readAgain(() => ({ json: clover })),
    note: { notApplied: ["frames"] },
  },
  "succeeds although the second read fails": readAgain(() => ({ status: 403 })),
  "succeeds although the second read is an error in disguise": readAgain(() => ({
    json: { name: "Error", message: "Try later" },
  })),
  "GitHub: sends /update-branch as given": {
    update: "PUT /pulls/{id}/update-branch",
    schema: object({ expected_head_sha: text }),
    args: { id: 1 },
    after: {},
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
