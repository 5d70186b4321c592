import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { type Stub, type StubReply, startStub } from "../vendor/mcpkiln-runtime/tooling.js";

type User = { username: string; password: string; role: string };
type Policy = {
  policyNo: string;
  holder: string;
  product: string;
  status: string;
  limit: string;
  insured: { idCard?: string };
};
type Claim = { id: string; policyNo: string; amount: string; status: string };
type Seed = {
  users: User[];
  policies: Policy[];
  documents: Record<string, string>;
  claims: Claim[];
};

const SEED = new URL("../service/src/main/resources/seed.json", import.meta.url);
const PAYMENTS = new URL("../payment-service/src/main/resources/seed.json", import.meta.url);

/** The parts of both services that mcp.yaml uses, and the login, over their own seeds. */
export async function startStandIn(): Promise<Stub> {
  const seed = JSON.parse(readFileSync(SEED, "utf8")) as Seed;
  const tokens = new Map<string, User>();

  function login(body: User): StubReply {
    const user = seed.users.find(
      ({ username, password }) => username === body.username && password === body.password,
    );
    if (!user) return refuse(401, "用户名或密码错误");
    const token = randomUUID();
    tokens.set(`Bearer ${token}`, user);
    return ok({ token });
  }

  function withPolicy(user: User, policyNo: string, act: (policy: Policy) => StubReply): StubReply {
    const policy = seed.policies.find((each) => each.policyNo === policyNo);
    if (!policy) return refuse(404, "保单不存在");
    return mayRead(user, policy) ? act(policy) : refuse(403, "无权访问该保单");
  }

  function withClaim(user: User, id: string, act: (claim: Claim) => StubReply): StubReply {
    const claim = seed.claims.find((each) => each.id === id);
    if (!claim) return refuse(404, "理赔申请不存在");
    return withPolicy(user, claim.policyNo, () => act(claim));
  }

  function document({ product }: Policy): StubReply {
    return { headers: { "content-type": "text/markdown" }, body: seed.documents[product] };
  }

  function submit(policy: Policy, body: Claim): StubReply {
    if (policy.status !== "ACTIVE") return refuse(1001, "保单已失效");
    if (Number(body.amount) > Number(policy.limit)) return refuse(1002, "申请金额超过保额");
    const id = String(BigInt(seed.claims.at(-1)?.id ?? 0) + 2n);
    const claim = { ...body, id, status: "SUBMITTED", attachments: [] };
    seed.claims.push(claim);
    return ok(claim);
  }

  function withdraw(claim: Claim): StubReply {
    if (claim.status !== "SUBMITTED") return refuse(1003, "只能撤回待审核的申请");
    claim.status = "WITHDRAWN";
    return ok(claim);
  }

  const stub = await startStub();
  stub.reply(({ method, url, headers, body }) => {
    if (url === "/auth/login") return login(JSON.parse(String(body)) as User);
    if (url.startsWith("/payments?")) return paymentsOf(url.split("=")[1]);
    const user = tokens.get(headers.authorization ?? "");
    if (!user) return refuse(401, "未登录或登录已过期");

    const [path, query] = url.split("?");
    const key = url.split("/")[2] ?? "";
    switch (`${method} ${path}`) {
      case "GET /policies": {
        const idCard = new URLSearchParams(query).get("idCard");
        return ok(
          seed.policies.filter((each) => mayRead(user, each) && each.insured.idCard === idCard),
        );
      }
      case `GET /policies/${key}/insured`:
        return withPolicy(user, key, ({ insured }) => ok(insured));
      case `PUT /policies/${key}/insured`:
        return withPolicy(user, key, (policy) => {
          policy.insured = JSON.parse(String(body)) as Policy["insured"];
          return ok(policy.insured);
        });
      case `GET /policies/${key}`:
        return withPolicy(user, key, ok);
      case `GET /policies/${key}/document`:
        return withPolicy(user, key, document);
      case `GET /claims/${key}`:
        return withClaim(user, key, ok);
      case `POST /claims/${key}/withdraw`:
        return withClaim(user, key, withdraw);
      case "POST /claims": {
        const claim = JSON.parse(String(body)) as Claim;
        return withPolicy(user, claim.policyNo, (policy) => submit(policy, claim));
      }
      default:
        return refuse(404, "The stand-in has no such route");
    }
  });
  return stub;
}

function paymentsOf(claimId: string | undefined): StubReply {
  const all = JSON.parse(readFileSync(PAYMENTS, "utf8")) as { claimId: string }[];
  return { json: { success: true, result: all.filter((each) => each.claimId === claimId) } };
}

function mayRead(user: User, policy: Policy): boolean {
  return user.role === "REVIEWER" || user.username === policy.holder;
}

/** The seed quotes its numbers. The service sends them bare, 19-digit ids included. */
function ok(data: unknown): StubReply {
  const json = JSON.stringify({ code: 0, msg: "ok", data });
  return {
    headers: { "content-type": "application/json" },
    body: json.replace(/"(id|amount|limit)":"([\d.]+)"/g, '"$1":$2'),
  };
}

/** A broken business rule is an HTTP 200. */
function refuse(code: number, msg: string): StubReply {
  return { status: code < 1000 ? code : 200, json: { code, msg, data: null } };
}
