import { expect } from "vitest";
import type { Exchange } from "./calls.js";
import type { Commit } from "./release.js";

// Every way in which today's code differs from a release on purpose. The suite fails on any other
// difference, and on an entry here that no longer holds. CHANGELOG.md has the upgrade steps.

/** Manifest keys that still open, and that the editor's schema no longer offers. */
export const RETIRED_KEYS = /^\.(?:api|apis\.\*)\.(?:nullableTypes|exactText)$/;

export interface ChangedCall {
  /** The start of the call's label. */
  call: string;
  /** The releases that differ. Both by default. */
  from?: Commit;
  /** Today's exchange, given the released one. */
  now: (released: Exchange) => unknown;
}

export const CHANGED_CALLS: ChangedCall[] = [
  // A 404 says which tools find the id.
  {
    call: 'tool get_member {"id":9}',
    from: "1436f36",
    now: withError({ hint: "Look up id with member_names or find_members." }),
  },
  // A bare null invited a repeat of the write.
  {
    call: "tool withdraw_claim",
    from: "1436f36",
    now: withValue({ ok: true, status: 200, message: "操作成功", result: null }),
  },
  // GBK that nothing labels is no longer guessed.
  {
    call: 'tool get_member {"id":14}',
    now: ({ requests }) => ({ requests, result: failure("UPSTREAM_ERROR") }),
  },
  // A secret is masked with no rule for it.
  {
    call: 'tool get_member {"id":15}',
    now: withValue({ name: "王芳", password: expect.stringMatching(/^mtk_/) }),
  },
  // A failure inside a 200 is an error with no `envelope`.
  {
    call: 'tool get_member {"id":16}',
    now: ({ requests }) => ({ requests, result: failure("REJECTED") }),
  },
  // An update reads the record, keeps the fields that were left out, and reads it again.
  {
    call: "tool update_member",
    now: ({ result }) => {
      const read = expect.objectContaining({ method: "GET", url: "/v1/members/7" });
      const write = expect.objectContaining({
        method: "PUT",
        body: expect.stringContaining("13800138000"),
      });
      return { requests: [read, write, read], result };
    },
  },
  // A DELETE is not repeated.
  {
    call: 'tool cancel_visit {"id":4}',
    now: ({ requests }) => ({ requests: requests.slice(0, 1), result: expect.anything() }),
  },
  // A result that is only one page says so.
  { call: "tool find_members", now: withNote("_paging", { complete: false, total: 41 }) },
  { call: "tool list_claims", now: withNote("_paging", { complete: false, total: 21 }) },
];

interface Result {
  _meta: Record<string, object>;
  content: object[];
  structuredContent: object;
}

/** A failure with this code, whether it is returned or the clinic's `onFailure` hook answers it. */
function failure(code: string): unknown {
  return expect.toSatisfy(
    ({ _meta }) => (_meta["mcpkiln/error"] ?? _meta["mcpkiln/fallback"])?.code === code,
  );
}

function withValue(value: object): ChangedCall["now"] {
  return ({ requests, result }) => {
    const content = [{ type: "text", text: value }];
    return { requests, result: { ...(result as Result), content, structuredContent: value } };
  };
}

function withNote(name: string, members: object): ChangedCall["now"] {
  return (released) => {
    const { structuredContent } = released.result as Result;
    return withValue({ ...structuredContent, [name]: expect.objectContaining(members) })(released);
  };
}

/** The released failure, with these members added or replaced. */
function withError(members: object): ChangedCall["now"] {
  return ({ requests, result }) => {
    const { _meta, content } = result as Result;
    const error = { ..._meta["mcpkiln/error"], ...members };
    const changed = {
      _meta: { ..._meta, "mcpkiln/error": error },
      content: [{ ...content[0], text: error }],
    };
    return { requests, result: { ...(result as Result), ...changed } };
  };
}
