import type { Auth, Dates, HeaderSource } from "../../contract/api-settings.js";
import type { SchemaObject } from "../../compiler/openapi/document.js";
import type { Preset } from "../../compiler/dialects/dialect.js";
import type { PresetName } from "../../compiler/dialects/names.js";

const CHINA_TIME: Dates = { format: "yyyy-MM-dd HH:mm:ss", zone: "Asia/Shanghai" };
const TENANT: HeaderSource = { env: "TENANT_ID", optional: true };
const BEARER: Auth = { type: "bearer" };
const AUTH_ERRORS = { 401: "UNAUTHENTICATED", 403: "FORBIDDEN" } as const;

export const PAGE_FROM_ONE: SchemaObject = {
  type: "integer",
  minimum: 1,
  default: 1,
  description: "Page number, from 1.",
};
export const PAGE_SIZE: SchemaObject = {
  type: "integer",
  minimum: 1,
  description: "Rows in a page.",
};
const SORT_FIELD: SchemaObject = { type: "string", description: "The field to sort by." };
const SORT_DIRECTION: SchemaObject = {
  type: "string",
  enum: ["asc", "desc"],
  description: "Sort direction.",
};

/** A generic wrapper is named `R«User»`, `RUser` or `ROfUser`, by the tool that wrote the spec. */
export const PRESETS: Record<PresetName, Preset> = {
  ruoyi: {
    wrapper: {
      name: /^(?:AjaxResult|TableDataInfo)/,
      fields: ["code", "msg"],
      opaque: "AjaxResult",
    },
    envelope: { field: "code", success: [200], message: "msg", data: "data", errors: AUTH_ERRORS },
    dates: CHINA_TIME,
    auth: BEARER,
    paging: {
      replyFields: ["rows", "total"],
      parameters: {
        pageNum: PAGE_FROM_ONE,
        pageSize: PAGE_SIZE,
        orderByColumn: SORT_FIELD,
        isAsc: SORT_DIRECTION,
      },
    },
  },
  mall: {
    wrapper: { name: /^CommonResult/, fields: ["code", "message", "data"] },
    // Its 404 means that validation failed, so it stays REJECTED.
    envelope: {
      field: "code",
      success: [200],
      message: "message",
      data: "data",
      errors: AUTH_ERRORS,
    },
    auth: BEARER,
  },
  jeecg: {
    wrapper: { name: /^(?:Result|接口返回对象)/, fields: ["success", "code", "message", "result"] },
    // A success has code 200 or 0, so the flag decides.
    envelope: {
      field: "success",
      success: [true],
      code: "code",
      message: "message",
      data: "result",
      errors: { ...AUTH_ERRORS, 510: "FORBIDDEN" },
      ignore: ["timestamp"],
    },
    dates: CHINA_TIME,
    headers: { "X-Tenant-Id": TENANT },
    auth: { type: "header", name: "X-Access-Token" },
    paging: {
      replyFields: ["records", "total"],
      parameters: {
        pageNo: PAGE_FROM_ONE,
        pageSize: PAGE_SIZE,
        column: SORT_FIELD,
        order: SORT_DIRECTION,
      },
    },
  },
  yudao: {
    wrapper: { name: /^CommonResult/, fields: ["code", "msg", "data"] },
    envelope: {
      field: "code",
      success: [0],
      message: "msg",
      data: "data",
      errors: { ...AUTH_ERRORS, 429: "RATE_LIMITED" },
    },
    // It reads any date text in a JSON body as 1970-01-01, without an error.
    dates: { format: "epoch-millis", queryFormat: "yyyy-MM-dd HH:mm:ss", zone: "Asia/Shanghai" },
    headers: { "tenant-id": TENANT },
    auth: BEARER,
    paging: {
      replyFields: ["list", "total"],
      parameters: { pageNo: PAGE_FROM_ONE, pageSize: PAGE_SIZE },
    },
  },
  pig: {
    wrapper: { name: /^(?:R(?![a-z])|响应信息主体)/, fields: ["code", "msg", "data", "ok"] },
    envelope: {
      field: "code",
      success: [0],
      message: "msg",
      data: "data",
      // 424 is an expired token.
      errors: { ...AUTH_ERRORS, 424: "UNAUTHENTICATED" },
      ignore: ["ok"],
    },
    dates: CHINA_TIME,
    auth: BEARER,
    paging: {
      replyFields: ["records", "total"],
      parameters: {
        current: PAGE_FROM_ONE,
        size: PAGE_SIZE,
        ascs: { type: "string", description: "Columns to sort ascending, joined by commas." },
        descs: { type: "string", description: "Columns to sort descending, joined by commas." },
      },
    },
  },
};
