// The usual names of private data, in English and Chinese. English names are written as lower-case
// words with `_` between them. A field belongs to a category when its name ends in one of them.
import { spaceWords } from "../base/case.js";
import { lazy } from "../base/lazy.js";
import type { Detector } from "../contract/catalog.js";

/** What a value looks like. */
export type PrivateKind = "secret" | "number" | "person" | "address" | "date" | "other";

/**
 * What a value must be before a name is believed: `plausible` for its kind, `evident` as one, as
 * `opaque` as a generated key, or a short code of `digits`.
 */
export type Proof = "plausible" | "evident" | "opaque" | "digits";

interface Names {
  kind: PrivateKind;
  names: RegExp;
  chinese: RegExp;
  /** Names that often mean something else, with the proof that each needs. */
  doubtful?: Partial<Record<Proof, RegExp>>;
  /** Names that end like the category's and do not belong to it. */
  except?: RegExp;
}

const NAMES = {
  password: {
    kind: "secret",
    names:
      /(?:pass_?(?:wd|word|phrase|code)|pwd|psw|passwort|mot_?de_?passe|contrase[nñ]a|senha|mima|security_?answer)(?:_?(?:hash|digest|md5|salt|confirm(?:ation)?|again|encrypted|plain|value|new|old))?/,
    chinese: /(?:密[码碼]|口令)(?:哈希|摘要|密文|明文)?/,
    doubtful: {
      evident: /(?:old|new|re|user|db)?pass|pw|psk|passwords|(?:recovery|backup)_?codes?/,
      opaque: /salt/,
      digits: /otp|pin|cv[vc]/,
    },
    except: /(?:boarding|season|day|gate|first|second|is|map|gpio)_(?:pass|pin)$/,
  },
  secret: {
    kind: "secret",
    names:
      /(?:secret(?:_?(?:access_?)?key)?|(?:api|access|private|signing|encryption)_?key|(?:access|refresh|id|auth|api|bearer|session)_?token|jwt)(?:_?(?:value|hash|pem|base|string|data))?|auth(?:orization)?_?header|proxy_?authorization|(?:set|session)_?cookie|jsessionid|phpsessid/,
    chinese: /[密秘私]钥|令牌/,
    doubtful: {
      evident:
        /token(?:_?(?:value|hash))?|bearer|(?:access|refresh|api|session)_?(?:token|key)s|(?:client|app)_?secrets|(?:api_?v\d|app|auth|client|consumer|master|session|shared|account|subscription|stream|hmac|aes|mch|sign)_?key/,
      opaque: /cookies?|authorization|auth|credentials?|secrets|tokens|session_?id/,
    },
    except: /(?:public|publishable|site)_?(?:api_?)?(?:key|token)$|(?:prior|pre)_?auth/,
  },
  idCard: {
    kind: "number",
    names:
      /(?:id(?:entity)?_?card|(?:national|resident|citizen|government)_?id|passport|sfzh?m?|shenfenzheng|zjhm|nric|hkid|aadhaar|nino|cpf|dni|bsn|personnummer)(?:_?(?:no|num|number|code))?|(?:id|identity|identification|id_?document|national(?:_?insurance)?|resident_?registration|cert)_?(?:no|num|number)|identity_?code/,
    chinese:
      /身[份分][证證]件?(?:字?[号號][码碼]?|编号)?|(?:公民)?身份号码|(?:证件|护照)(?:号码?|编号)/,
    except: /(?:tax|vat|employer|order|product|vehicle|device)_id/,
  },
  ssn: {
    kind: "number",
    names: /(?:ssn|social_?(?:security|insurance))(?:_?(?:no|num|number|code))?/,
    chinese: /(?:社会(?:保障|安全)|社保)号码?/,
  },
  cardNumber: {
    kind: "number",
    names: /(?:bank|credit|debit)_?card|(?:(?:bank|credit|debit)_?)?(?:card|cc)_?(?:no|num|number)/,
    chinese: /(?:银行|信用|借记|储蓄)卡(?:号码?)?|卡号码?/,
    doubtful: { plausible: /card|pan|primary_?account_?number/ },
  },
  phone: {
    kind: "number",
    names: /(?:(?:tele|cell_?|mobile_?)?phone|mobile|tel|msisdn)(?:_?(?:no|num|number))?/,
    chinese: /(?:联系|移动|固定)?(?:手机|电话|座机)(?:号码?)?|联系方式/,
  },
  email: {
    kind: "other",
    names: /e_?mail(?:_?addr(?:ess)?)?|mail/,
    chinese: /(?:(?:电子)?邮箱|电子邮件)(?:地址)?/,
  },
  address: {
    kind: "address",
    names: /addr(?:ess)?/,
    chinese: /地址|住址|住所|居住地/,
    except:
      /(?:mail|ip|ipv\d|mac|remote|server|host|web|url|wallet|contract)_?addr|(?:ip|mac|url)_地址|(?:网络|链接|接口|图片|头像|文件|下载|回调|访问|服务器?|请求|登录|主机|操作|路由)地址/,
  },
  birthDate: {
    kind: "date",
    names: /birth_?(?:date|day|dt)|date_?of_?birth|dob|csrq/,
    chinese: /出生(?:日期|年月日?|时间)|生日/,
  },
  patientName: { kind: "person", names: /patient_?name/, chinese: /(?:患者|病人|就诊人)姓名/ },
  realName: { kind: "person", names: /(?:real|full|legal)_?name/, chinese: /(?:真实)?姓名/ },
  lastName: { kind: "person", names: /(?:last|family|sur)_?name/, chinese: /姓氏|^姓$/ },
  firstName: { kind: "person", names: /(?:first|given|fore)_?name/, chinese: /名字/ },
} satisfies Record<string, Names>;

export type Category = keyof typeof NAMES;

export const DETECTORS: Record<Detector, Category> = {
  "cn-resident-id": "idCard",
  "cn-mobile": "phone",
  "bank-card": "cardNumber",
  email: "email",
  "us-ssn": "ssn",
};

/** What marks a place in a list or a version of a record. Its token opens nothing. */
const POSITION =
  /(?:^|_)(?:page|paging|pagination|next|prev(?:ious)?|continu(?:e|ation)|cursor|marker|offset|start(?:ing)?|end|last|list|sync|delta|skip|scroll|resum(?:e|ption)|change|version|concurrency|idempotency|since|after|before|batch|checkpoint|more|link|watermark|sequence|revision|etag)_?(?:[a-z]*ward_)?tokens?$|(?:^|_)(?:next)?(?:page|sync|link)token$|(?:cursor|^bookmark|marker|continuation|scroll_id|pagination_key)$|^(?:odata_)?(?:next|prev|previous)(?:_page)?(?:_url|_link|_href)?$|(?:分页|翻页|下一页|同步)令牌$|游标$/;
/** Serial numbers, which may pass for an ID number by chance. */
const SERIAL =
  /(?:^|_)(?:order|trade|transaction|txn|serial|invoice|tracking|waybill|batch|part|item|claim|policy|request|trace|ref(?:erence)?)_?(?:id|no|num|number|code|sn)$|(?:^|_)sku$|(?:单|流水|交易|批次|序列)编?号$/;

/** A secret's name after one of these words is a flag, a count or a topic, as in `showPassword`. */
const ABOUT_SECRET =
  /(?:^|_)(?:is|has|use[ds]?|show|allow|needs?|requires?|forgot|changed?|wrong|failed|min|max|total|remaining|input|output|trade|top|design)_(?:[a-z]+_)?(?:password|token|secret)$|(?:是否|如何|怎么|忘记|找回|修改).{0,4}(?:密码|令牌)$/;

const OTHER_KINDS: [PrivateKind, RegExp][] = [
  ["other", /mail|(?:^|_)(?:ip|mac|user_?name|login)|邮箱|邮件|[账帐]号|用户名/],
  ["address", /addr|street|地址|住址|住所|居住地/],
  ["number", /phone|mobile|card|(?:^|_)(?:fax|no|num|number|id|mrn)$|(?:号码?|证|卡)\d?$/],
  ["person", /name$|姓名|名字|[人者属]$/],
  ["date", /(?:^|_)date$|日期$/],
];

/** `user_id_card` of `userIdCard`, `USER-ID-CARD` or `User ID card`. */
export function comparableName(name: string): string {
  return spaceWords(name.normalize("NFKC"))
    .replace(/(?<=\p{sc=Han})\s+/gu, "")
    .replace(/(?<=[A-Za-z])(?=\p{sc=Han})|(?<=\p{sc=Han})(?=[A-Za-z])/gu, "_")
    .replace(/[^\p{L}\p{N}]+/gu, "_")
    .replace(/^_|_$/g, "")
    .toLowerCase();
}

/** These are never the end of another word, so `dbpassword` counts where `compass` does not. */
const UNMISTAKABLE = "(?=passw|pwd|secret|token|apikey|idcard|cardno|cardnum)";
const ending = ({ source }: RegExp, mayBePlural = false): string =>
  `(?:^|_|${UNMISTAKABLE})(?:${source})(?:_?\\d${mayBePlural ? "|s" : ""})?$`;

const endings = lazy(() =>
  Object.entries<Names>(NAMES).flatMap(
    ([category, { kind, names, chinese, doubtful = {}, except }]) =>
      [
        ["plausible", `${ending(names, kind !== "secret")}|(?:${chinese.source})\\d?$`],
        ...Object.entries(doubtful).map(([proof, each]) => [proof, ending(each)]),
      ].map(([proof, source = ""]) => ({
        found: { category: category as Category, proof: proof as Proof },
        pattern: new RegExp(source),
        except,
      })),
  ),
);

export function categoryOf(name: string): { category: Category; proof: Proof } | undefined {
  const words = comparableName(name);
  const fits = endings().find(({ pattern, except }) => pattern.test(words) && !except?.test(words));
  if (!fits || POSITION.test(words)) return undefined;
  return ABOUT_SECRET.test(words) ? { ...fits.found, proof: "opaque" } : fits.found;
}

/**
 * The category that a name stands for as a whole, as `mobile` does and `emergencyPhone` does not.
 * Keys and tokens are too unlike each other for one of them to stand for all.
 */
export function categoryCalled(name: string): Category | undefined {
  const category = categoryOf(name)?.category;
  if (category === undefined || category === "secret") return undefined;
  const { names, chinese } = NAMES[category];
  const whole = category === "password" ? "password|密码" : `${names.source}|${chinese.source}`;
  return new RegExp(`^(?:${whole})$`).test(comparableName(name)) ? category : undefined;
}

export const namesPosition = (name: string): boolean => POSITION.test(comparableName(name));
export const namesSerial = (name: string): boolean => SERIAL.test(comparableName(name));

export function privateKindOf(name: string): PrivateKind {
  const category = categoryOf(name)?.category;
  if (category) return NAMES[category].kind;
  const words = comparableName(name);
  return OTHER_KINDS.find(([, names]) => names.test(words))?.[0] ?? "other";
}

/** Patterns for a category's names as running text spells them. */
export function spellingsOf(category: Category): { latin: string; chinese: string } {
  const { names, chinese, doubtful = {} }: Names = NAMES[category];
  const sources = [names, ...Object.values(doubtful)].map(({ source }) => source);
  return {
    latin: sources.join("|").replaceAll("_", "[ _-]"),
    // A form spreads a short label out, as in `身 份 证`.
    chinese: chinese.source.replace(/(?<!\[[^\]]*)\p{sc=Han}(?=\p{sc=Han})/gu, "$& {0,2}"),
  };
}
