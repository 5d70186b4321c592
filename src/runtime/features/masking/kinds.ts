// What each kind of value looks like. This settles only what a format leaves open: whether a name
// heads a column or labels a row, where a value ends in prose, whether it bears out its name, and
// whether it identifies someone.
import { spaceWords } from "../../../base/case.js";
import { lazy } from "../../../base/lazy.js";
import type { Match } from "../../../wire/field-names.js";
import type { PrivateKind } from "../../../wire/private-names.js";

/** How well a text suits a kind of value. */
export const Fit = { label: -1, unknown: 0, possible: 1, clear: 2 } as const;

const FREQUENT_SURNAMES = "王李张刘陈杨赵吴孙朱郭郑梁宋韩冯邓曹彭肖潘袁蔡蒋杜吕魏沈姚卢崔谭廖贾徐";
const SURNAMES = `${FREQUENT_SURNAMES}黄周胡何林高罗谢唐许曾田董余于叶程苏丁任姜钟陆汪范金石夏韦付傅方白邹孟熊秦邱江尹薛闫阎段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔向汤常温康施文牛樊葛邢安齐易乔伍庞颜倪庄聂章鲁岳翟殷詹申欧耿关兰焦俞左柳甘祝包宁尚符舒阮柯纪梅童凌毕单季裴霍涂成苗谷盛曲翁冉骆蓝路游辛靳管柴蒙鲍华喻祁蒲房滕屈饶解牟艾尤阳时穆农司卓古吉缪简车项连芦麦褚娄窦戚岑景党宫费卜冷晏席卫米柏宗瞿桂全佟应臧闵苟邬边卞姬师和仇栾隋商刁沙荣巫寇桑郎甄丛仲虞敖巩明佘池查麻苑迟邝马萧`;
export const DOUBLE_SURNAME =
  /^(?:欧阳|司马|上官|诸葛|司徒|东方|皇甫|令狐|慕容|夏侯|尉迟|公孙|长孙|宇文|端木|南宫)/;

/** What stands in a field for "no value". */
const PLACEHOLDER =
  /^(?:unknown|none|null|nil|undefined|empty|missing|other|true|false|n\/?a|anonymous|declined|refused|withheld|private|confidential|pending|same(?: as above)?|not[ _][a-z_]+|(?:患者|本人)?(?:暂?无|未[知填提登留]|不[详愿便明]|没有|拒[绝答]|保密|同[上前]|匿名|待[补定查核]|其他)\p{sc=Han}{0,4}|[0*?_/—-]+)$/iu;
const HAN_LABEL =
  /^\p{sc=Han}{0,7}(?:[号别龄史断期间额室注态型址话药码费量位级称类况诉目值址箱业族]|姓名|费用|内容|结果|医[生师院]|病区|[合小总]计|说明|方[法式案]|[用疗]法|药[品物]|关系|身高|体重|血压)$/u;
const LATIN_LABEL =
  /^(?:name|id|no|number|date|time|age|sex|gender|type|status|amount|total|notes?|code|city|email|department|diagnosis|allerg(?:y|ies)|dose|value|description|dob|limit)$/i;
const CLINICAL = /[科炎病症癌素痛术热]$/;
export const DATE = /^(?:19|20)\d\d([-/.]?)(?:0[1-9]|1[0-2])\1(?:[0-2]\d|3[01])(?!\d)/;
const ANY_DATE =
  /^(?:(?:19|20)\d\d(?:[-/.年]\d\d?(?:[-/.月]\d\d?)?|[01]\d[0-3]\d)|\d\d?[-/.]\d\d?[-/.]\d{4})(?![\d-])/;
export const HAN_PLACE = /[省市区县镇乡村路街道巷弄号室楼栋幢层苑园厦座]|单元/g;
const HAN_STREET = /\d|[路街巷弄村号苑厦]|胡同|小区|花园|大道/;
const LATIN_STREET =
  /^\d+\w?,? \p{L}|\b(?:st(?:reet)?|r(?:oa)?d|ave(?:nue)?|lane|drive|blvd|box)\b/iu;
const EMAIL = /\S@\S+\.\w/;
const MAX_VALUE_LENGTH = 200;

const WIDE = /[０-９Ａ-Ｚａ-ｚ＋－＠．＝\u00a0\u3000]/g;

/** Full-width digits and letters, and wide spaces, as ASCII. Every character keeps its place. */
export function narrowed(text: string): string {
  return text.search(WIDE) < 0 ? text : text.replace(WIDE, (wide) => wide.normalize("NFKC"));
}

const segmenter = lazy(() => new Intl.Segmenter("zh", { granularity: "word" }));

/** The words of Chinese text, by the platform's dictionary. It splits most names into characters. */
export const spacedWords = (text: string): string[] =>
  Array.from(segmenter().segment(text), ({ segment }) => segment);

const isWord = (text: string): boolean => text.length > 1 && spacedWords(text).length === 1;

export const countDigits = (text: string): number => text.replace(/\D/g, "").length;

/** Some countries' ID numbers start with a date, and go on with more digits. */
const isDate = (text: string): boolean => DATE.test(text) && !/\d{9}|^\d{8}-\d{3}/.test(text);

export const hasSurname = (text: string): boolean =>
  (text !== "" && SURNAMES.includes(text.charAt(0))) || DOUBLE_SURNAME.test(text);

export const isPlaceholder = (text: string): boolean => PLACEHOLDER.test(text);

/** A value without the quotes, emphasis and note around it: `="138…"`, `**张伟**`, `张伟(本人)`. */
export function bare(text: string): string {
  return narrowed(text)
    .replace(/(?<=\S)\s?[(（][^()（）\d]{1,20}[)）]$/, "")
    .replace(/^[\s="'`*“‘]{1,8}|[\s"'`*”’:：]{1,8}$/g, "")
    .replace(/(?<=^\p{sc=Han}) {1,2}(?=\p{sc=Han}$)/u, "");
}

export function fit(written: string | undefined, kind: PrivateKind): number {
  const text = bare(written?.slice(0, MAX_VALUE_LENGTH) ?? "");
  if (text === "" || isPlaceholder(text)) return Fit.unknown;
  if (HAN_LABEL.test(text) || (text.length < 30 && isLatinLabel(text))) return Fit.label;
  if (kind === "number") return numberFit(text);
  if (kind === "date") return ANY_DATE.test(text) ? Fit.clear : Fit.unknown;
  if (kind === "person") return personFit(text);
  if (kind === "address") return addressFit(text);
  if (EMAIL.test(text)) return Fit.clear;
  return (
    numberFit(text) || (kind === "secret" && /^\S*\d\S*$/.test(text) ? Fit.possible : Fit.unknown)
  );
}

/** Only whole words count, or `David` would end in `id`. */
function isLatinLabel(text: string): boolean {
  const words = spaceWords(text).split(/[ _-]/);
  return words.length <= 3 && !/\d/.test(text) && LATIN_LABEL.test(words.at(-1) ?? "");
}

function numberFit(text: string): number {
  const digits = countDigits(text);
  const isQuantity = isDate(text) || /^-?[\d,]+\.\d{1,2}$/.test(text);
  if (digits < 5 || isQuantity || text.replace(/[\d\s+()-]/g, "").length > 8) return Fit.unknown;
  return digits >= 7 ? Fit.clear : Fit.possible;
}

function personFit(text: string): number {
  if (/^\p{sc=Han}+(?:[·•]\p{sc=Han}+)+$/u.test(text)) return Fit.clear;
  if (/^\p{Lu}[\p{L}'’.-]*(?:,? \p{Lu}[\p{L}'’.-]*){1,3}$/u.test(text)) return Fit.clear;
  if (/^\p{Lu}\p{Ll}+$/u.test(text)) return Fit.possible;
  if (!/^\p{sc=Han}{2,4}$/u.test(text) || !hasSurname(text) || CLINICAL.test(text))
    return Fit.unknown;
  if (DOUBLE_SURNAME.test(text)) return Fit.clear;
  const isLikely =
    FREQUENT_SURNAMES.includes(text.charAt(0)) || spacedWords(text).length === text.length;
  return isLikely && text.length < 4 ? Fit.clear : Fit.possible;
}

function addressFit(text: string): number {
  const places = text.match(HAN_PLACE)?.length ?? 0;
  if (places > 1 || (LATIN_STREET.test(text) && /\d/.test(text) && text.split(" ").length > 2))
    return Fit.clear;
  return places === 1 && text.length > 2 ? Fit.possible : Fit.unknown;
}

/**
 * How far a masked value is followed. A number or an email address is unique to a person, and is
 * masked `everywhere`. A full name or an address goes `outward`, to all but the other items of its
 * list. A date or a single word stays in its own `record`, since it is also an ordinary value.
 */
export type Reach = "everywhere" | "outward" | "record";

/** Undefined for a value that identifies nobody. `isPart` marks one part of a masked record. */
export function reachOf(text: string, kind: PrivateKind, isPart: boolean): Reach | undefined {
  if (!identifies(text, kind, isPart)) return undefined;
  if (kind === "secret" || kind === "number" || EMAIL.test(text)) return "everywhere";
  if (kind === "date" || ANY_DATE.test(text)) return "record";
  if (kind === "other" && /^[A-Za-z+(-]*\d[\d ()-]{6,}[Xx]?$/.test(text)) return "everywhere";
  if (kind !== "address" && /^\p{sc=Han}{2}$/u.test(text))
    return FREQUENT_SURNAMES.includes(text.charAt(0)) || !isWord(text) ? "outward" : "record";
  return /[ \p{sc=Han}]/u.test(text) ? "outward" : "record";
}

function identifies(text: string, kind: PrivateKind, isPart: boolean): boolean {
  if (text.length < 2 || isPlaceholder(text)) return false;
  const digits = countDigits(text);
  if (kind === "secret" || digits >= 7 || EMAIL.test(text)) return true;
  const isHan = /\p{sc=Han}/u.test(text);
  if (kind === "address") {
    if (isHan) return text.replace(/\d/g, "").length >= 4 && HAN_STREET.test(text);
    return text.length >= 8 && LATIN_STREET.test(text);
  }
  if (digits > 0 && !isHan)
    return !isPart && text.length >= 5 && (kind === "number" || /^[a-z]/i.test(text));
  if (kind === "number") return !isHan && !isPart && /^[\w.-]{8,}$/.test(text);
  if (isHan) {
    if (kind === "person") return hasSurname(text) || !isWord(text);
    return (
      personFit(text) > Fit.unknown ||
      (text.length > 4 && !isPart) ||
      addressFit(text) === Fit.clear
    );
  }
  return kind === "person"
    ? text.length >= 3
    : text.length >= (isPart ? 12 : 4) && !/^[a-z]{1,7}$/.test(text);
}

/** `Bearer` and the like, before a credential. */
export const SCHEME = /^(?:bearer|basic|token|digest|negotiate|api-?key) +(?=\S)/i;
/** `idCard: must not be blank` is about the field, and holds no value. */
export const COMPLAINT =
  /^(?:is |must |should |size must |too |(?:required|invalid|missing)(?![\d#@!$])|expected |can(?:not|'t) |may not |does(?: not|n't) |rejected |不能|不正确|不合法|必须|必填|格式|长度|请)(?!.*\d{4})/i;
/** Flags, states and types. */
const ORDINARY =
  /^(?:[yn]|yes|no|on|off|ok|[是否]|[已未]\p{sc=Han}{1,3}|(?:en|dis)abled|(?:in)?(?:valid|active|correct)|(?:un|re)?set|(?:un)?changed|optional|expired|revoked|updated|hidden|masked|redacted|filtered|default|pass(?:ed)?|fail(?:ed)?|success|strong|medium|weak|wrong|read|write|basic|bearer|str(?:ing)?|text|number|int(?:eger)?|bool(?:ean)?|bytes|object|any|(?:var)?char(?:\(\d+\))?)$/iu;
/** A variable, a blank to fill in, a place or a time. */
const REFERENCE =
  /^(?:\$\{|\{\{|<\D*>$|\$[A-Z_]+$|%\w+%$|\[\D*\]$|https?:\/\/|arn:|~?\/[a-z]+\/|\d{4}-\d\d-\d\d(?:$|[T ])|x+$|\.{3}|your[_ -]\D*$)/;
const STARRED = /^[*•●]+$|[*•●]{4}/;
const SECRET_WORD = /passw|passphrase|pwd|secret|token|api.?key|密码|口令|密钥|令牌/i;
/** A call, or a path to a property. */
const CODE = /^[A-Za-z_$]+(?:(?:\.[A-Za-z_$]+)*[([]|(?:\??\.[A-Za-z_$]+)+$)/;
const HEX_ID = /^(?:[\da-f]{24,}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/i;
const MAX_JUDGED = 300;

/**
 * Whether a value bears out the name that it stands under. A usual name only suggests what a field
 * holds: `pass` may be a count, and `password` a caption.
 */
export function proves(written: string, match: Omit<Match, "rule">): boolean {
  const { proof, kind, category } = match;
  if (!proof) return true;
  const text = narrowed(written.slice(0, MAX_JUDGED)).trim();
  // Zeros stand for no number, but they are a common first password.
  const isBlank = isPlaceholder(text) && !(category === "password" && /^0{4,}$/.test(text));
  if (text === "" || isBlank || STARRED.test(text)) return false;
  if (proof === "digits") return /^\d{3,8}$/.test(text);
  if (category === "email") return text.includes("@");
  if (kind === "secret") return isSecret(text, match);
  if (category === "cardNumber") return /(?<![\w.])\d(?:[ -]?\d){11}/.test(text);
  if (proof !== "plausible")
    return fit(text, kind) >= (proof === "opaque" ? Fit.clear : Fit.possible);
  if (kind !== "number") return !ORDINARY.test(text) && !/^(?:https?:|\d{1,3}$)/.test(text);
  if (isDate(text) || /^(?:https?:)?\//.test(text) || HEX_ID.test(text)) return false;
  return /\d(?:[ )-]{0,2}\d){6}/.test(text) || (countDigits(text) >= 4 && text.length <= 20);
}

/** Unquoted in a text, this is code: a call, a property, or a variable that is named for what it holds. */
export const isCode = (text: string): boolean =>
  CODE.test(text) || (SECRET_WORD.test(text) && /^[A-Za-z_]+$/.test(text));

function isSecret(written: string, { proof, category }: Omit<Match, "rule">): boolean {
  const text = written.replace(SCHEME, "");
  if (ORDINARY.test(text) || REFERENCE.test(text) || COMPLAINT.test(text)) return false;
  const hasDigit = /\d/.test(text);
  const isPassword = category === "password";
  const isPhrase = /[\s\p{sc=Han}]/u.test(text);
  if (/^[\d.-]+$/.test(text))
    return proof !== "opaque" && text.length >= (!isPassword ? 8 : proof === "plausible" ? 3 : 6);
  if (proof === "plausible")
    return (
      !isPhrase || !((SECRET_WORD.test(text) && !/\d$/.test(text)) || /[.?!。？！]$/.test(text))
    );
  // A cookie header lists several pairs.
  if (/^[\w.-]+=[^\s=]\S{7}/.test(text) || /; [\w.-]+=\S{8}/.test(text)) return true;
  if (isPhrase || /^[A-Z]+(?:_[A-Z]+)+$/.test(text)) return false;
  if (text !== written) return true;
  if (proof === "opaque")
    return hasDigit && !/@.+\./.test(text) && text.length >= (/[a-z]/.test(text) ? 8 : 24);
  const isWord = /^\p{L}\p{Ll}*$|^\p{Lu}+$/u.test(text);
  return text.length >= (isWord && !isPassword ? 8 : hasDigit ? 4 : 6);
}
