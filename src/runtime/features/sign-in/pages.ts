// What the sign-in pages say.
import type { ConsentDescription } from "@cloudflare/workers-oauth-provider";
import { clip, oneLine } from "../../../base/line.js";
import type { SecurityScheme } from "../../../contract/api-settings.js";
import type { PageBlock, PageField, PageText, WebPage } from "../../base/page.js";
import type { LinkedApi } from "./host.js";

const MAX_NAME_LENGTH = 80;

export const SIGN_IN_PROBLEMS = {
  request: {
    en: "The app's request to sign in is not valid. Remove the connection in the app, and add it again.",
    zh: "应用发来的登录请求无效。请在应用中移除此连接，然后重新添加。",
  },
  document: {
    en: "The app's published details could not be fetched or are not valid. If this server cannot reach the internet, its operator should set MCP_REGISTRATION_ONLY=1.",
    zh: "无法获取应用发布的信息，或其内容无效。如果本服务无法访问互联网，请管理员设置 MCP_REGISTRATION_ONLY=1。",
  },
  expired: {
    en: "This page has expired, has been used, or was opened in another browser. Start again from the app.",
    zh: "此页面已过期、已被使用，或是在另一个浏览器中打开的。请从应用重新开始。",
  },
  refused: {
    en: "That was not accepted. Check it, and try again.",
    zh: "凭据未通过验证。请检查后重试。",
  },
  unlisted: {
    en: "This account may not use this server. Ask its operator for access.",
    zh: "此账号无权使用本服务。请联系管理员开通。",
  },
  otherUser: {
    en: "This link belongs to another user.",
    zh: "此链接属于另一位用户。",
  },
  limited: {
    en: "There have been too many attempts. Wait a few minutes, and try again.",
    zh: "尝试次数过多。请等待几分钟后重试。",
  },
  failed: {
    en: "The account could not be checked. Try again later, or tell the server's operator, whose log says why.",
    zh: "暂时无法验证账号。请稍后重试，或联系管理员查看日志。",
  },
} satisfies Record<string, PageText>;

export const SIGN_IN_TITLE = { en: "Sign in", zh: "登录" };

/** Without a client, the page only asks who the visitor is. */
export function consentText(
  client: ConsentDescription | undefined,
): Pick<WebPage, "title"> & { body: PageBlock[] } {
  if (!client) {
    const why = {
      en: "Sign in to show that this link is yours.",
      zh: "请登录，以确认此链接属于你。",
    };
    return { title: SIGN_IN_TITLE, body: [why] };
  }
  const { clientDomain: domain, redirectHost: host } = client;
  // Whoever registers a client chooses its name, and hidden characters could reorder the page.
  const name = clip(oneLine(client.clientName).replace(/\p{C}/gu, ""), MAX_NAME_LENGTH);
  return {
    title: { en: `Let “${name}” use your account?`, zh: `允许“${name}”使用你的账号吗？` },
    body: [
      domain
        ? { en: `The app is published by ${domain}.`, zh: `此应用由 ${domain} 发布。` }
        : {
            en: "The app gave itself this name, which is not verified.",
            zh: "此名称由应用自行填写，未经验证。",
          },
      client.redirectIsLoopback
        ? {
            en: `Access goes to a program on this computer (${host}).`,
            zh: `授权将交给本机上的程序（${host}）。`,
          }
        : { en: `Access goes to ${host}.`, zh: `授权将交给 ${host}。` },
      {
        en: "It can then act as you through this server, and never sees your key or password. Allow it only if you have just started signing in from that app.",
        zh: "之后它可以通过本服务以你的身份操作，但不会看到你的密钥或密码。请仅在你刚从该应用发起登录时允许。",
      },
    ],
  };
}

/** An input's name. A named API's inputs, and a second key, have a word of their own. */
export function inputName({ name }: LinkedApi, input: string, index = 0): string {
  return `${name === undefined ? "" : `${name}.`}${input}${index > 0 ? index + 1 : ""}`;
}

/** What the user gives for one API. A user name that was typed is shown again. */
export function accountFields(
  linked: LinkedApi,
  typed?: URLSearchParams,
): (PageBlock | PageField)[] {
  const { name, api, method } = linked;
  const field = (input: string, label: PageText, index?: number): PageField => {
    const own = inputName(linked, input, index);
    return input === "username"
      ? { name: own, label, type: "text", value: typed?.get(own) ?? "", autocomplete: "username" }
      : {
          name: own,
          label,
          type: "password",
          autocomplete: input === "key" ? "off" : "current-password",
        };
  };
  const pair = (index?: number): PageField[] => [
    { ...field("username", { en: "User name", zh: "用户名" }, index), required: true },
    field("password", { en: "Password", zh: "密码" }, index),
  ];
  const heading = name === undefined ? [] : [{ heading: name }];

  if (method.kind === "oauth") {
    const next = {
      en: "You will sign in on the service's own page.",
      zh: "接下来将转到该服务自己的页面登录。",
    };
    return [...heading, next];
  }
  if (method.kind === "login") {
    const kept = {
      en: "If the service's sessions are short, your password is kept, encrypted, to renew them.",
      zh: "如果该服务的会话有效期较短，你的密码将被加密保存，用于续期。",
    };
    return [...heading, ...pair(), ...(api.keepPassword === false ? [] : [kept])];
  }
  const keyLabel = (scheme: SecurityScheme): PageText =>
    method.schemes.length > 1 && "name" in scheme
      ? scheme.name
      : { en: "API key or token", zh: "API 密钥或令牌" };
  return [
    ...heading,
    ...method.schemes.flatMap((scheme, index) => [
      ...(scheme.type === "basic"
        ? pair(index)
        : [{ ...field("key", keyLabel(scheme), index), required: true }]),
      ...(scheme.description ? [scheme.description] : []),
    ]),
  ];
}
