import { describe, expect, it } from "vitest";
import { assignOperations } from "../../../src/compiler/plan/assign.js";
import { triggerMet } from "../../../src/wire/hazards.js";
import { apiOf, json, object, planOf, text } from "../../support/specs.js";

function toolOf(route: string, operation: object, entry = "") {
  const api = apiOf({ [route]: { ...operation } });
  return planOf(`tools:\n  probe: { operation: "${route}", ${entry} }`, api).server.tools[0];
}

/** Each line is a route, then any summary, operationId and description. */
function casesOf(lines: string) {
  return lines
    .trim()
    .split("\n")
    .map((line) => {
      const [route = "", summary, operationId, description] = line
        .split("|")
        .map((it) => it.trim());
      return { line: line.trim(), route, operation: { summary, operationId, description } };
    });
}

const BY_WORDS = {
  read: `
    GET /pets || listPets
    GET /builds/{id}/run || getRun
    GET /releases/latest
    GET /claims/audit | 审核记录
    GET /claims/list | 审核中的理赔单
    GET /claims/list | 删除的理赔单
    GET /yh/zt | 是否可删除
    GET /claims/bin | Deleted claims
    GET /refunds/{id} | 退款详情
    GET /pay/notify/page | 获得回调通知分页
    GET /callbacks
    GET /callback | Get the callback`,
  write: `
    POST /bills | Create a bill
    POST /locks/{id}/release | Release a lock
    POST /code/format | Format source code
    POST /kc/db | 库存调拨
    POST /tk/fs | 发送条款
    POST /permissions/list | 用户权限
    GET /logout || getLogout
    GET /sys/quartzJob/execute
    GET /claims/audit | 审核理赔单
    GET /alipay/callback
    GET /pay/notify | 支付结果通知
    POST /pets/search || searchPets
    POST /refunds/search
    POST /refund/page | 退款分页查询
    POST /refunds/preview | Preview a refund
    POST /policy/trial | 退保试算
    POST /yh/jy | 删除前校验
    POST /yh/hf | 撤销删除
    POST /payments/{id}/comments | Add a comment to a payment
    POST /payments/{id}/notes || addPaymentNote
    POST /fk/bz | 给付款添加备注
    PUT /refund/remark | 退款备注
    POST /payment-methods | Create a payment method
    PUT /pay/type | 修改支付方式
    POST /refund-policies | Create a refund policy
    PUT /refund/{id} | Update a refund
    POST /v1/charges/{charge} || PostChargesCharge | Updates the specified charge.
    POST /payments/{id}/receipt | Send a receipt for a payment
    POST /fee/item | 新增收费项目
    POST /cache/clear | 清除缓存
    POST /runs/{id}/cancel | Cancel a workflow run
    POST /issues/{id}/close | Close an issue
    POST /issues/{id}/lock | Lock an issue
    PUT /members/{id} | Update a member
    POST /members | 新增参保人
    PUT /holder | 修改投保人信息
    POST /owners | Add a pet owner
    PUT /roles/{id} | Update a role
    POST /prior-authorizations | Create a prior authorization
    POST /password/validate | Validate a password
    POST /devices/token | Register a device token
    POST /posts/{id}/restore | Restore a deleted post
    POST /posts/{id}/archive | Archive a post || This is not irreversible.
    POST /orders | Place an order
    POST /payments/{id}/tags | Tag a payment
    POST /payments/{id}/flag | Flag a payment for review
    POST /fk/pl | 评论付款单
    POST /drop-offs | Schedule a drop-off
    POST /books/{id}/checkout | Check out a book
    POST /tickets/{id}/transfer | 客服工单转派
    POST /applications/{id}/withdraw
    POST /claims/{id}/submit | 提交理赔申请
    POST /claims/{id}/notes | Add a note about the payout
    POST /policies/{id}/surrender-quote
    POST /claims/{id}/transfer | Transfer a claim to another adjuster
    PUT /transactions/{id}/category | Categorize a transaction
    POST /pay-grades | Create a pay grade
    POST /keys | Create a translation key | createKey
    POST /admin/policies | Create a policy
    POST /purchase-orders | Create a purchase order
    POST /salaries | Create a salary
    POST /messages/{id}/pin
    POST /zf/yy | 新增作废原因`,
  deletes: `
    DELETE /pets/{id} || release
    GET /brand/delete/{id} || brand
    GET /用户/删除
    GET /yh/sc | 用户管理-删除
    POST /messages/bulk-delete
    POST /yh/sc | 批量删除用户
    POST /yh/sc | 根据ID删除就诊记录
    POST /yh/sc | 查询并删除过期保单
    POST /claims/op7 | Deletes a claim
    POST /claims/op8 || archiveAndDeleteClaims
    POST /images/prune
    POST /libraries/{id}/empty-trash
    POST /log/qk | 清空操作日志
    POST /keys/{id}/schedule-deletion
    POST /op1 | This endpoint permanently deletes a customer
    POST /op2 | Allows an administrator to remove a member
    POST /op3 || confirmDeleteUser
    POST /op4 | Refresh an instance || Wipes the disk first.
    POST /chat.delete`,
  pays: `
    POST /customers/{id}/bill | Bill the customer
    POST /zj/db | 资金调拨
    POST /jf/kc | 扣减余额
    POST /dd/bt | 补偿款发放
    PUT /purses/{id}/withdraw | Withdraw an amount
    PUT /claims/{no}/payout
    PUT /claims/{no}/dk | 赔款打款
    POST /charges/{id}/refund | Refund a charge in full | refundCharge
    POST /payments
    POST /payment/create
    POST /v1/transfers || PostTransfers
    POST /wallets/{id}/top-up
    POST /op1 | Send money to a friend
    POST /op2 | Charges the customer's card
    POST /op3 | Issue a refund
    POST /op4 | Transfer funds between accounts
    POST /op5 || walletRecharge
    POST /op6 | Pay an invoice
    POST /op7 | Approve a withdrawal request
    POST /op8 | Credit an account
    POST /payment_intents/{id}/confirm
    POST /zf | 发起支付
    POST /zf | 支付订单
    POST /tk | 申请退款
    POST /tk | 退款审核
    POST /tk | 门诊退费（现金）
    POST /zz | 转账到银行卡
    POST /kf | 保费扣款
    POST /yj | 退还押金
    POST /ye | 余额调整
    POST /op9 | Unwind a payment
    POST /payroll/run
    POST /lp | 发放理赔款
    GET /cashier/tf | 退费
    POST /premiums/collect
    POST /standing-orders
    POST /issuing/authorizations/{id}/approve | Approve an authorization
    POST /tx | 提交提现申请
    POST /zf | 创建支付订单`,
  access: `
    POST /qx/hs | 回收权限
    POST /users/{id}/elevate | Elevate privileges
    POST /sessions/kill | Kill all sessions
    POST /current-user/reset-token | Reset user token
    POST /employee/pwd || resetPassword
    PUT /me/pass || updatePasswd
    POST /keys/{id}/rotate
    POST /api-keys
    PUT /buckets/{id}/policy | Set the access policy
    POST /files/{id}/share-links
    POST /repos/{id}/transfer | Transfer a repository
    PUT /projects/{id}/owner
    PUT /repos/{id}/collaborators/{user}
    PUT /users/{id}/roles
    POST /teams/{id}/members
    POST /op1 | Add a user to a group
    POST /op2 | Grant access to a folder
    POST /op3 | Make a user an admin
    POST /op4 | Disable two-factor authentication
    POST /users/{id}/disable
    POST /sessions/{id}/revoke
    PUT /system/user/changeStatus | 状态修改
    POST /yh/js | 给用户分配角色
    POST /js/cd | 分配菜单权限
    POST /yh/mm | 重置密码
    POST /yh/dj | 冻结账户
    POST /bd/bg | 变更受益人
    PUT /members/{id}/bank-account
    POST /cards/{id}/pin | Set the card's PIN
    POST /cards/{id}/block
    POST /firewalls/{id}/rules
    PUT /buckets/{id}/policy
    POST /repos/{id}/rulesets
    POST /users/{id}/2fa/disable
    POST /clusters/{id}/rotate-certificates
    POST /js/cd | 赋予角色菜单`,
  final: `
    POST /instances/{id}/release | 释放实例
    POST /op7 | 初始化系统 || 将清空所有业务数据
    POST /op8 | Start over || All data on the disk is erased.
    POST /policies/{no}/terminate | 终止保单
    GET /订单/作废
    POST /policy/tb | 退保
    POST /orders/{id}/cancel
    POST /accounts/{id}/close
    POST /op1 | Merge two patients || This action cannot be undone.
    POST /op2 | Seal a record || Sealing is irreversible.
    POST /op3 | Finalise a ledger || You can't undo this.
    POST /op4 | 合并档案（不可恢复）
    POST /op5 | 封账 || 此操作无法撤销。
    POST /op6 | Finalize a contract || It can't be changed or reopened.
    POST /subscriptions/{id}/cancellation
    POST /tb | 申请退保
    POST /zx | 确认注销账户`,
};

describe.each(Object.entries(BY_WORDS))("by its words, %s:", (expected, lines) => {
  it.each(casesOf(lines))("$line", ({ route, operation }) => {
    const { definition, confirm, hazard } = toolOf(route, operation).listing;
    const { readOnlyHint, idempotentHint } = definition.annotations;
    expect(confirm ? hazard : readOnlyHint ? "read" : "write").toBe(expected);
    expect(idempotentHint).toBe(expected === "read");
  });
});

describe("by its arguments", () => {
  const choice = (...values: unknown[]) => ({ enum: values });
  const body = (properties: object) => ({ requestBody: json(object(properties)) });
  const query = (name: string, schema: object) => ({ parameters: [{ name, in: "query", schema }] });
  const list = (items: object) => ({ type: "array", items });
  const steps = {
    oneOf: [object({ op: { const: "rename" } }), object({ op: { const: "destroy" } })],
  };

  it.each([
    [
      query("action", choice("export_tasks", "delete_tasks")),
      { action: "delete_tasks" },
      { action: "export_tasks" },
    ],
    [query("action", text), { action: "Delete" }, { action: "archive" }],
    [query("action", text), { action: "refund" }, { action: "note" }],
    [query("mode", { ...choice("keep", "PURGE"), default: "PURGE" }), {}, { mode: "keep" }],
    [query("purge", { type: "boolean" }), { purge: true }, { purge: false }],
    [body({ shouldRefund: { type: "boolean" } }), { shouldRefund: true }, {}],
    [body({ bizType: choice("查询", "转账") }), { bizType: "转账" }, { bizType: "查询" }],
    [body({ type: choice("note", "withdraw") }), { type: "withdraw" }, { type: "note" }],
    [
      body({ status: choice("active", "terminated") }),
      { status: "terminated" },
      { status: "active" },
    ],
    [body({ czlx: choice("导出", "批量删除") }), { czlx: "批量删除" }, { czlx: "导出" }],
    [
      body({ operType: { type: "integer", description: "1-备注 2-退款" } }),
      { operType: 2 },
      { operType: 1 },
    ],
    [
      body({ op: { ...choice(1, 2), "x-enum-varnames": ["SHIP", "REFUND"] } }),
      { op: 2 },
      { op: 1 },
    ],
    [
      body({ actions: list(choice("tag", "remove")) }),
      { actions: ["tag", "remove"] },
      { actions: ["tag"] },
    ],
    [
      body({ steps: list(steps) }),
      { steps: [{ op: "rename" }, { op: "destroy" }] },
      { steps: [{ op: "rename" }] },
    ],
    [body({ phone: text, roleIds: list(text) }), { roleIds: [] }, { phone: "1" }],
    [body({ phone: text, isAdmin: { type: "boolean" } }), { isAdmin: true }, { phone: "1" }],
    [
      body({ user: object({ name: text, password: text }) }),
      { user: { password: "x" } },
      { user: { name: "A" } },
    ],
  ])("%# asks for %2$j only", (operation, asks, runs) => {
    const { confirm, confirmWhen } = toolOf("POST /things", operation).listing;
    expect([confirm, triggerMet(confirmWhen, runs)]).toEqual([undefined, undefined]);
    expect(triggerMet(confirmWhen, asks)).toBeDefined();
  });

  it("reads a choice in the path", () => {
    const parameters = [
      { name: "verb", in: "path", required: true, schema: choice("pin", "delete") },
    ];
    expect(toolOf("POST /things/{verb}", { parameters }).listing.confirmWhen).toMatchObject([
      { path: ["verb"], values: ["delete"] },
    ]);
  });

  it.each([
    body({ events: list(choice("create", "delete")) }),
    body({ reason: choice("duplicate", "refund") }),
    body({ fee_type: choice("refund", "transfer") }),
    body({ role: choice("user", "assistant") }),
    body({ paymentType: choice("cash", "transfer") }),
    body({ delete_on_merge: { type: "boolean" } }),
    body({ author: object({ role: text, status: choice("deleted") }) }),
  ])("%# only mentions an act", (operation) => {
    const { confirm, confirmWhen } = toolOf("POST /things", operation).listing;
    expect([confirm, confirmWhen]).toEqual([undefined, undefined]);
  });

  it.each([
    ["POST /users/batch", { op: choice("TAG", "DISABLE") }, { op: "DISABLE" }, { op: "TAG" }],
    ["PATCH /users/{id}", { enabled: { type: "boolean" } }, { enabled: false }, {}],
    [
      "PUT /orders/{id}/status",
      { status: choice("sent", "cancelled") },
      { status: "cancelled" },
      { status: "sent" },
    ],
  ])("gives a bare verb the object of %s", (route, fields, asks, runs) => {
    const { confirmWhen } = toolOf(route, body(fields)).listing;
    expect([asks, runs].map((args) => Boolean(triggerMet(confirmWhen, args)))).toEqual([
      true,
      false,
    ]);
  });

  it("asks for a role's menus, and not for its name", () => {
    const role = body({ roleName: text, menuIds: list(text) });
    expect(toolOf("PATCH /roles/{id}", role).listing.confirmWhen).toMatchObject([
      { path: ["menuIds"] },
    ]);
  });

  it("always asks when the manifest fixes the choice, or when there is an amount and a payee", () => {
    const action = query("action", choice("export", "delete"));
    expect(
      toolOf("POST /things", action, "args: { action: { value: delete } }").listing.confirm,
    ).toBe(true);
    const requestBody = json(object({ amount: text, toAccount: text }, ["amount", "toAccount"]));
    expect(toolOf("POST /things", { requestBody }).listing.hazard).toBe("pays");
  });

  it("makes a write of a GET that can be told to delete, but not of a filter", () => {
    const action = query("action", choice("ping", "delete"));
    expect(toolOf("GET /gateway", action).listing.confirmWhen).toHaveLength(1);
    expect(toolOf("GET /audit-logs", action).listing.definition.annotations.readOnlyHint).toBe(
      true,
    );
  });
});

describe("the record that a question shows", () => {
  const responses = { 200: json(object({ id: text, name: text })) };
  const takes = (name: string, schema: object = text) => ({
    parameters: [{ name, in: "query", required: true, schema }],
  });
  const ids = { type: "array", items: text };
  const reads = {
    "GET /charges/{chargeId}": { responses },
    "GET /users/{id}": { responses },
    "GET /users/{id}/avatar": { responses },
    "GET /order/detail": { ...takes("id"), responses },
  };

  it.each([
    ["DELETE /users/{id}", {}, "GET /users/{id}", { id: "id" }],
    ["DELETE /users/{id}/avatar", {}, "GET /users/{id}", { id: "id" }],
    ["POST /charges/{id}/refunds", {}, "GET /charges/{chargeId}", { chargeId: "id" }],
    ["POST /order/delete/{id}", {}, "GET /order/detail", { id: "id" }],
    ["POST /order/refund", takes("orderId"), "GET /order/detail", { id: "orderId" }],
    ["POST /order/batch-delete", takes("ids", ids), "GET /order/detail", { id: "ids" }],
    [
      "POST /users/resetPwd",
      { requestBody: json(object({ id: text })) },
      "GET /users/{id}",
      { id: "id" },
    ],
    ["DELETE /users/addresses/{id}", {}, undefined, undefined],
    [
      "POST /users/create",
      { requestBody: json(object({ id: text, password: text })) },
      undefined,
      undefined,
    ],
    ["DELETE /user-groups/{id}", {}, undefined, undefined],
    ["DELETE /order/refund/{id}", {}, undefined, undefined],
    ["POST /order/refund/delete", takes("id"), undefined, undefined],
    ["DELETE /users/{id}/cards/{card}", {}, undefined, undefined],
    ["POST /order/deleteItem", takes("id"), undefined, undefined],
  ])("of %s", (route, operation, read, keys) => {
    const api = apiOf({ ...reads, [route]: operation });
    const { subject } = planOf(`tools: { probe: "${route}" }`, api).server.tools[0].operation;
    expect([subject?.read.source.route, subject?.arguments]).toEqual([read, keys]);
  });
});

describe("the manifest", () => {
  it("has the last word", () => {
    expect(toolOf("GET /dict/deleteList", {}, "readOnly: true").listing.confirm).toBeUndefined();
    expect(toolOf("POST /refunds", {}, "confirm: false").listing.confirm).toBeUndefined();
    expect(toolOf("POST /notes", {}, "confirm: true").listing.confirm).toBe(true);
    expect(toolOf("PUT /notes", {}, "idempotent: true").operation.data.effect).toBe("idempotent");
  });

  it("need not repeat what a spec's hints tighten", () => {
    const hinted = { "x-mcp": { destructiveHint: true } };
    expect(toolOf("POST /things", hinted).listing.confirm).toBe(true);
    expect(assignOperations(apiOf({ "POST /things": hinted }), {}, () => {}).tools[0].value).toBe(
      "POST /things",
    );
  });

  it("is read for what a handler does", () => {
    const { server } = planOf("tools: { settle: { description: Refunds a claim. } }", apiOf({}));
    expect(server.tools[0].listing.hazard).toBe("pays");
  });
});

describe("create", () => {
  const skipped = (route: string, operation: object, include?: string[]) =>
    assignOperations(apiOf({ [route]: { ...operation } }), { include }, () => {}).skip[0]?.reason;

  it.each(
    casesOf(`
      POST /pay/callback
      POST /alipay/notify
      POST /pay/notify/order/{channelId} | 支付渠道的统一【支付】回调
      POST /wx/tz | 微信退款异步通知
      POST /hooks/stripe | Handle a Stripe webhook
      POST /order/paid || payCallback
      GET /oauth/callback/{provider}
      POST /webhooks/stripe
      POST /hooks/code | Receives events from GitHub`),
  )("skips the callback $line", ({ route, operation }) => {
    expect(skipped(route, operation)).toContain("callback");
  });

  it.each(
    casesOf(`
      POST /login
      POST /auth/sms-login
      POST /auth/sign-in
      GET /user/logout | Logs out the current user
      POST /op1 || loginByPassword
      POST /dl | 账号密码登录
      POST /auth/login/sms | 短信验证码登录
      DELETE /auth/tc | 退出登录
      POST /auth/refresh
      POST /auth/refresh-token
      GET /admin/refreshToken
      POST /token/sx | 刷新令牌
      POST /oauth/token
      DELETE /session
      POST /auth/jwt/create`),
  )("skips the session's $line", ({ route, operation }) => {
    expect(skipped(route, operation)).toContain("signs in");
    expect(skipped(route, operation, [route])).toBeUndefined();
  });

  it.each(
    casesOf(`
      GET /login-logs
      GET /monitor/logininfor/list | 登录日志
      GET /login/info | 获取登录用户信息
      GET /users/{login}
      POST /users/{id}/logout | Log a user out
      POST /member/sign-in | 签到
      POST /cache/refresh
      POST /callbacks | Create a callback
      PUT /pay/callback | 配置回调地址
      POST /orders/{id}/notify | Notify the customer of a refund
      POST /notifications
      POST /webhooks
      GET /login/history | 登录历史
      POST /user/logoff | 注销账号
      POST /visitors/sign-in | Sign in a visitor
      POST /customers/{id}/callback | Schedule a callback
      POST /stripe/webhook_endpoints`),
  )("keeps $line", ({ route, operation }) => {
    expect(skipped(route, operation)).toBeUndefined();
  });

  it("drafts a short skip for what --include leaves out", () => {
    const routes = (count: number) =>
      Array.from({ length: count }, (_, at) => [`GET /r${at}`, `POST /r${at}`, `GET /r${at}/{id}`]);
    const skipOf = (count: number) =>
      assignOperations(
        apiOf(
          Object.fromEntries(
            routes(count)
              .flat()
              .map((route) => [route, {}]),
          ),
        ),
        { include: ["/r0/**"] },
        () => {},
      ).skip.map(({ selector }) => selector);
    expect(skipOf(3)).toEqual(["/r1/**", "/r2/**"]);
    expect(skipOf(60)).toEqual(["/**"]);
  });
});
