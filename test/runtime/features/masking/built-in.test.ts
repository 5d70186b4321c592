// What stands between « and » must be masked, and every other character must stay. All values are made up.
import RandExp from "randexp";
import { expect, test } from "vitest";
import type { Redaction } from "../../../../src/contract/catalog.js";
import { NameRules } from "../../../../src/wire/field-names.js";
import { screenFor } from "../../../../src/runtime/features/masking/survey.js";
import { MaskingPolicy } from "../../../../src/runtime/features/masking/policy.js";

const ID = "110101199003070011";
const HASH = "$2a$10$N9qo8uLOickgx2ZMRZoMyeIjZAgcfl7p92ldGxad68LJZdL17lhWy";
const JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJtYWRlLXVwIn0.bWFkZS11cC1zaWduYXR1cmU";
const PEM =
  "-----BEGIN RSA PRIVATE KEY-----\nTUFERVVQS0VZMDAxTUFERVVQ\nS0VZMDAy\n-----END RSA PRIVATE KEY-----";

/** A policy with no key makes no tokens, so every mask reads `[redacted]`. */
function checkerOf(redact: Redaction) {
  const policy = new MaskingPolicy(redact, []);
  return async (marked: unknown) => {
    const json = JSON.stringify(marked);
    const masked = await policy.forCall([]).maskReply(JSON.parse(json.replace(/[«»]/g, "")));
    expect(JSON.stringify(masked)).toBe(json.replace(/«[^»]*»/g, "[redacted]"));
  };
}
const each = (cases: unknown[]) => test.each(cases.map((one) => [one]));

each([
  { bucket: "scans", aws_secret_access_key: "«made-up-aws-1»", client_secret: "«cs»" },
  { api_key: "«made-up-ak-3»", refreshToken: "«made-up-rt-4»", "X-API-Key": "«abcdef»" },
  { user: "ines", pass: "«swordfish»", DB_PASSWORD: "«letmein»", loginPwd: "«123456»" },
  { passphrase: "«correct horse battery staple»", 登录密码: "«abc123»", 密钥: "«k9s8d7f6»" },
  { login: "ines", motDePasseHash: `«${HASH}»`, password_digest: "«5f4dcc3b5aa765d61d83»" },
  { a: "«$argon2id$v=19$m=65536,t=3,p=4$bWFkZXVw$bWFkZXVwaGFzaA»", b: `{bcrypt}«${HASH}»` },
  { a: "«pbkdf2_sha256$260000$madeupsalt$bWFkZXVwaGFzaG1hZGV1cA==»" },
  { url: "https://hooks.example.test", headers: { Authorization: "«Bearer made-up-hook-5»" } },
  { authorization_header: "«Basic bWFkZTp1cA==»", Cookie: "«sid=a1b2c3d4e5; lang=en»" },
  {
    headers: [
      { name: "Authorization", value: "«Bearer abc»" },
      { name: "Accept", value: "text/csv" },
    ],
  },
  {
    env: [
      { key: "STRIPE_SECRET", value: "«x9»" },
      { key: "REGION", value: "eu-1" },
    ],
  },
  { env: ["DB_PASSWORD=«letmein»", "PWD=/home/app/x", "TZ=UTC"] },
  { configKey: "sys.user.initPassword", configValue: "«123456»" },
  { token: { value: "«a1b2c3d4»", expires_at: "2026-01-05", id: "77f6e5d4c3b2a1" } },
  { credentials: { username: "ines.lopez1990", MAPS: "«a1b2c3d4e5f6g7»", region: "eu" } },
  { upload: { token: "«6bk3gql82em5nmf»" }, recovery_codes: ["«a1b2-c3d4»", "«e5f6-a7b8»"] },
  { data: `«${JWT}»`, note: `Use this:\n«${PEM}»\nand restart.` },
  { dsn: "postgres://app:«s3cr3t!»@db.example.test:5432/app" },
  { url: "jdbc:mysql://db/app?user=root&password=«letmein»&useSSL=false" },
  { link: "https://a.example.test/f?access_token=«a1b2c3d4»&page=2" },
  "Server=db;User Id=sa;Password=«Xy;7z»;Encrypt=true",
  "curl -H 'Authorization: «Bearer a1b2c3d4e5f6g7»' https://a.example.test",
  "spring:\n  datasource:\n    password: «swordfish»\n    username: app\n",
  "The temporary password is «Xk29#pq». Change it today.",
  "初始密码为«Abc12345»，请尽快修改",
  "<user><name>ines</name><password>«hunter»</password></user>",
  '{"smtp":{"password":"«hunter»","port":25}}',
  "username,password,role\nines,«hunter»,admin\nli,«x7k2p9»,user\n",
  "password,role\n«hunter»,admin\n",
  "deployed with «ghp_a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8» today",
  { list: [{ name: "测试甲", idCard: `«${ID}»`, ssn: "«078051120»" }] },
  { 身份证号: "«110101900307001»", holderIdCardNo: "«E12345678»", 证件号码: "«H1234567»" },
  {
    cardNumber: "«3530111333300000001»",
    card: { number: "«4111 1111 1111 1111»", exp_year: 2030 },
  },
  { remark: `被保人«${ID}»已核保, SSN «078-05-1120»`, file: `«${ID}»_front.jpg` },
  { certType: "身份证", certValue: "«110101900307001»", 收款银行卡号: "«6222021001123456789»" },
  "姓名,身份证号码,卡号\n测试甲,«110101900307001»,«6222021001123456789»\n",
  "身份证号：«110101900307001» 过敏史：青霉素 card number: «4111111111111111»",
  { identifier: [{ system: "http://hl7.org/fhir/sid/us-ssn", value: "«078051120»" }] },
  { columns: ["user", "password"], rows: [["ines", "«hunter»"]] },
])("built-in masks hide %j", checkerOf({}));

each([
  { nextPageToken: "pg2xyz9", syncToken: "CPDAlvWDx70C", continuation_token: JWT, cursor: JWT },
  { items: [], has_more: true, token: "a1b2c3d4e5", paging: { token: "b2c3d4e5f6" } },
  { next: `https://a.example.test/x?pageToken=${JWT}` },
  { tokenCount: 4812, max_token: 128000, tokens: ["a1", "b2"], token: "ETH", token_type: "Bearer" },
  { hasPassword: true, resetPassword: "Y", passwordChangedAt: "2026-01-05", secret: false },
  { pass: 1204, fail: 3, result: { pass: "PASS" }, boardingPass: "BP12345", bypass: "x1y2z3" },
  { password: "********", secret: "", apiKey: null, token: "${GITHUB_TOKEN}", secrets: "write" },
  { password: { minLength: 8, policy: "strong" }, errors: { password: ["is too short"] } },
  { password: "Enter your password", 密码: "请输入密码", secretary: "Ines", secretName: "db-1" },
  {
    orderNo: "622202100112345678",
    tradeNo: ID,
    partNumber: "123-45-6789",
    id: "1790123456789012345",
  },
  {
    sha: "9fceb02d0ae598e95dc970b74767f19372d61af8",
    key: "PROJ-1234",
    public_key: "ssh-rsa AAAAB3",
  },
  { ref: "4111111111111111", cardNo: "A1234", card: "visa", idCard: "5abbe4b7ddc1b351ef961414" },
  { idCardType: "01", hasIdCard: 1, passport: "required", idCard: "1101**********0011" },
  { priorAuthorization: "PA-2024-000123", authorization: "A1234567", credentials: "MD, PhD" },
  { salt: "1.2g", cookie: "chocolate", author: "ines1990lopez", sessionId: "chat_a1b2c3d4e5" },
  {
    title: "Reset password",
    text: "Open the settings",
    options: [{ label: "Password", value: "password" }],
  },
  {
    id: "ipi_1",
    authorization: "iauth_1NnmXHGPxmnHQRkJg5Pi",
    name: "API key",
    metadata: { value: "a1b2c3" },
  },
  { field: "password", code: "missing_field", message: "Password is required" },
  { required: ["username", "password", "email"], scopes: ["token", "repo"] },
  "Forgot your password: click the link. The password is wrong, and the token was revoked.",
  "Password: must have 8 characters\ntoken: expired\n密码：请联系管理员重置",
  "const token = getToken();\npassword = hashed\nsecret: process.env.SECRET\npassword: string;",
  "with:\n  token: ${{ secrets.GITHUB_TOKEN }}\n  password: <your-password>\n",
  "| Name | Type |\n|---|---|\n| password | string |\n| token | The access token |\n",
  "Send a Bearer token. Keys start with -----BEGIN PRIVATE KEY----- and end likewise.",
  "git@example.test:a/b.git and https://ines@example.test/x cost $5$ or so, token 1048576",
  `订单号：${ID}，请携带身份证原件，2024-03-01 前办理`,
  { content: Buffer.from(`password: hunter22\n${ID}`).toString("base64") },
  [{ login: "admin", password: "«admin»", role: "admin" }],
])("built-in masks leave %j", checkerOf({}));

each([
  {
    smtpPass: "«hunter22»",
    passwd: "«q»",
    userPwd: "«e10adc3949ba59abbe56e057f20f883e»",
    encrypted_password: "«abc»",
    hashedPassword: "«zzz»",
  },
  {
    SecretAccessKey: "«wJalr/XUt»",
    SessionToken: "«FwoG1»",
    AccessKeyId: "AKIA1234",
    NextToken: "abc123def",
    ClientToken: "«a1b2c3d4»",
    NextContinuationToken: "1ueGcx",
  },
  {
    accessKeySecret: "«a1»",
    appSecret: "«b»",
    secretId: "AKID1",
    mchKey: "«a1b2c3d4»",
    apiV3Key: "«z9y8x7w6»",
    webhookSigningKey: "«k»",
    licenseKey: "ABCD-1234",
    sshKey: "ssh-rsa AAA",
  },
  {
    totpSecret: "«JBSWY3DP»",
    otpauth: "otpauth://totp/a?secret=«JBSWY3DPEHPK3PXP»&issuer=x",
    connectionString: "AccountName=a;AccountKey=«a1b2c3d4e5==»;Endpoint=x",
  },
  {
    session_token: "«abc»",
    sessionKey: "«a1b2c3»",
    "set-cookie": "«sid=a1b2c3d4e5; Path=/»",
    "x-auth-token": "«q»",
    bot_token: "«123:ABCdef»",
    personalAccessToken: "«p»",
  },
  { token: "«made-up-token»" },
  { token: "«abcdefgh»" },
  { uploadToken: "«up-1»" },
  { resetToken: "«abcdefghij»" },
  {
    "@odata.nextLink": "https://g.example/u?$skiptoken=a1b2c3d4",
    "@odata.deltaLink": "https://g.example/u?$deltatoken=a1b2c3d4",
    next: "https://a.example/x?page_token=a1b2c3d4&n=1",
    skipToken: "a1b2c3",
    nextSyncToken: "a1b2c3",
    SyncToken: "12",
    startToken: "a1b2c3",
    endToken: "a1b2c3",
    lastToken: "a1b2c3",
    next_batch: "s1_2",
    resumptionToken: "a1b2c3",
    pageTokenNext: "a1b2",
    listToken: "a1b2c3",
    queryToken: "«a1b2c3»",
  },
  { items: [1], next: "https://a.example/x?token=a1b2c3d4e5" },
  {
    usage: { prompt_tokens: 12, total_token: 123456, maxTokens: 4096 },
    password_expires_in: 7776000,
    password_min_length: 8,
    passwordPolicy: "strict-2",
    require_password: 1,
    forgotPassword: "/auth/forgot",
    pinned: true,
    pin: "top",
    pinCode: "560001",
    pass: 0.98,
    passRate: "98%",
    secret: 0,
  },
  {
    subject: "Password reset",
    body: "Your password was changed on 2026-01-05. Token: 5 left. If this wasn't you, reset your password: https://a.example/reset",
  },
  { msg: "密码错误，请重试。密码长度为8-20位。密码是否过期：否。初始密码：身份证后6位" },
  "Password: 8-20 characters",
  "password expires: 90days",
  "Password strength: weak",
  "API key: see Settings > Keys",
  "Secret: Santa 2024 party",
  "token: 100 tokens per second",
  "Pass: 120 Fail: 3",
  "the pin is 3mm wide",
  "Boarding pass: 2024-03-01",
  "PIN: «4821»",
  "card 4 of 12",
  "passport: 2 copies",
  { title: "Secret", content: "Top10" },
  { name: "Token", description: "x1y2z3" },
  { name: "Cookie", value: "3.50" },
  { name: "Salt", value: "1500mg" },
  { name: "PIN", value: "N/A" },
  { label: "Pass", value: "Yes" },
  { name: "Card", value: "Visa 4242" },
  { type: "password", name: "pw1", value: "" },
  { type: "secret", id: "a1b2c3d4" },
  {
    被保险人证件号码: "«110101900307001»",
    投保人身份证: "«110101900307001»",
    身份证类型: "01",
    身份证有效期: "20300101",
    身份证地址: "北京市1号",
    医保卡号: "«123456789012»",
    就诊卡号: "A0001",
    门诊号: "20240301001",
  },
  {
    idCardFront: "https://a.example/1.jpg",
    idCardImg: "/upload/2024/03/01/12345678.jpg",
    idCard: "https://a.example/20240301/1.jpg",
    idCardExpiry: "20300101",
    idNumber: "«8001015009087»",
    national_id: "«AB123456C»",
    socialSecurityNumber: "«078 05 1120»",
    ssnLast4: "1120",
    tax_id: "12-3456789",
    patientSSN: "«078051120»",
    SSNNumber: "«078051120»",
    IDCard: "«E1234567»",
    idcardno: "«E1234567»",
  },
  {
    phone: "415-555-0134",
    zip: "94105-1234",
    date: "2024-03-01",
    isbn: "978-3-16-148410-0",
    uuid: "123e4567-e89b-12d3-a456-426614174000",
    snow: "1763456789012345678",
    ts: "202403011230451234",
    imei: "490154203237518",
    uscc: "91110108MA01234567",
  },
  {
    pan: "«4111111111111111»",
    card: { last4: "4242", exp_month: 1, fingerprint: "a1", id: "123456789012" },
    credit_card: { number: "«4111111111111111»", cvv: "«123»" },
    accountNumber: "000123456789",
    cardId: "123456789012",
    maskedCardNo: "6222****1234",
  },
  [
    ["姓名", "身份证号"],
    ["测试", "«110101900307001»"],
  ],
  { fields: [{ id: "cf_1", name: "SSN" }], records: [{ cf_1: "«078051120»" }] },
  { customFields: [{ field: { name: "Social Security Number" }, value: "«078051120»" }] },
  { changes: { password: { old: "«a1»", new: "«b2»" }, ssn: ["«078051120»", "«078051121»"] } },
  { op: "replace", path: "/password", value: "«abc»" },
  { params: '{"oldPassword":"«a»","newPassword":"«b»"}', operParam: "username=a&password=«b1»" },
  "User(id=1, password=«abc123», name=Li)",
  "export API_KEY=«a1b2c3d4»\nexport REGION=eu",
  "mysql -u root --password=«abc123» db",
  "{'password': '«abc»'}",
  '<input name="password" value="«abc1»">',
  "INSERT INTO u (name, password) VALUES ('a', '«hunter»')",
  "mongodb+srv://u:«p@ss1»@h.example/x",
  "redis://:«pw12345»@h:6379",
  "http://localhost:8080/a@b",
])("built-in masks tell secrets from look-alikes in %j", checkerOf({}));

each([
  {
    phone_verified: true,
    phoneCount: 3,
    mobile: { os: "ios", version: "17.1.2" },
    ipAddress: "10.0.0.1",
    macAddress: "aa:bb",
    emailAddress: "«a@b.co»",
    mail: { subject: "Hi there", to: "x" },
    家庭住址: "«北京市1号»",
    收货地址: "«上海路2号»",
    接口地址: "/a/b",
    患者姓名: "«张伟»",
    tel: "«010-12345678»",
  },
  {
    resourceType: "Bundle",
    entry: [
      { resource: { name: [{ family: "x" }], birthDate: "«2024-03-01»" } },
      { resource: { period: { start: "2024-03-01" } } },
    ],
  },
  { question: "What is your phone number?", answer: "«4155550134»" },
  {
    extension: [
      { url: "http://x.example/StructureDefinition/birthDate", valueDate: "«1974-12-25»" },
    ],
  },
  { channel: "Email", message: "Take 5 mg", status: "sent" },
  { contactMethod: "Phone", notes: "Call at 5" },
  { type: "Email", value: "Stop warfarin" },
  { category: "Address", value: "12" },
  { kind: "Phone", text: "Stop warfarin" },
  { name: "Phone", price: 59900, sku: "1234567" },
  { title: "Phone", content: "Stop warfarin" },
  { source: "phone", amount: "1200000" },
  { attribute: "phone", previousValue: "«4155550134»", currentValue: "«4155550135»" },
  { property: "phone", oldVal: "«1»", newVal: "«2»" },
  { fieldName: "lastName", was: "«Ito»", now: "«Sato»" },
  { field: "mobile", change: { from: "«4155550134»", to: "«4155550135»" } },
  { header: ["dx", "phone"], data: { rows: [["gout", "«4155550134»"]] } },
  {
    cols: [{ label: "dx" }, { label: "Phone" }],
    rows: [{ c: [{ v: "gout" }, { v: "«4155550134»" }] }],
  },
  { results: [{ series: [{ columns: ["t", "phone"], values: [[1, "«4155550134»"]] }] }] },
  {
    dimensionHeaders: [{ name: "city" }, { name: "phone" }],
    metricHeaders: [{ name: "a" }, { name: "b" }],
    rows: [
      {
        metricValues: [{ value: "1" }, { value: "2" }],
        dimensionValues: [{ value: "X" }, { value: "«4155550134»" }],
      },
    ],
  },
  [{ diagnosis: "«hypertension»" }, { diagnosis: "«gout»", note: "no hypertension" }],
  { patients: { p1: { lastName: "«White»" }, p2: { lastName: "«Lee»", lab: "White cells" } } },
  { patient: { lastName: "«White»" }, doctor: { lastName: "«Low»" }, note: "«White» seen" },
  [{ patientName: "«John Smith»" }, { patientName: "«Ann Lee»", doctor: "John Smith" }],
])(
  "a rule covers its kind, and no more, in %j",
  checkerOf({
    everywhere: ["phone", "lastName", "birthDate", "address", "email", "patientName", "diagnosis"],
  }),
);

each([
  { keys: [{ kty: "RSA", n: "modulus", e: "AQAB", d: "«a1»", qi: "«b2»" }], d: "2026-01-05" },
  'The key is {"kty":"oct","kid":"k1","k":"«a1b2»"}',
  { session_id: "«0a1b2c3d4e5f60718293a4b5»", headers: { authorization: "«letmein»" } },
  { tokens: { access: "«a1b2c3d4e5»" }, accessTokens: ["«a1b2»"], admin_pw: "«letmein»" },
  { password: "«000000»", oldPassword: "«Invalid123»", client_secret: "«MADE_UP_SECRET»" },
  { showPassword: "never", failedPassword: 1024, inputToken: 12345678, 修改密码: "允许" },
  { question: "Forgot password?", answer: "Click the link" },
  { secret: { owner: "platform-team-2026", region: "ap-southeast-1", value: "«a1»" } },
  { card: { number: "«4111111111111111»", createdMs: 1767225600000 } },
  { passport: { number: "«E12345678»", issueYear: 2020 }, idCards: ["«E1234567»"] },
  { idNo: "«19800101-1234»", orderIdNo: "2026010112345", 身分證字號: "«A123456789»" },
  { bookmark: JWT, links: { next: { href: "https://a.example/x?token=a1b2c3d4e5" } } },
  { next: `https://a.example/x?token=a1b2c3d4e5&who=«${ID}»&api_key=«a1b2c3»` },
  { previous: { token: "«a1b2c3d4e5»", jwt: `«${JWT}»` }, cursor: { at: `«${ID}»` } },
  "The password for ines was changed to «Zq7made9Up3». 密码已重置为«Zq7made9Up4»",
  "Log in with password «Zq7made9Up3», as secret db-creds-2026 says. Basic «dXNlcjpwYXNzd29yZA==»",
  `face«${ID}».jpg, ssn_«078-05-1120».pdf, 1.«${ID}», commit abcdefabcde${ID}abcdefabcde`,
  "owner,topic\nines,password\ntom,billing\n",
])("built-in masks go by a value's surroundings in %j", checkerOf({}));

each([
  { text: "Date of birth", answer: [{ valueDate: "«1974-12-25»" }] },
  { label: { en: "Phone" }, data: { value: "«4155550134»" } },
  { field: "phone", a: "«4155550134»", b: "«4155550135»", userId: "12345678", ts: 1767225600 },
  { path: ["patient", "birthDate"], lhs: "«1974-12-25»", date: "2026-01-05" },
  { labels: ["Phone", "Web"], values: [120, 5], share: [{ name: "Phone", value: 335 }] },
  { encounterType: "Phone", value: "Claim 20260105123 denied" },
  { names: { cf_1: "Phone" }, issues: [{ fields: { cf_1: "«4155550134»", cf_2: "gout" } }] },
  {
    columns: [
      { id: 11, title: "dx" },
      { id: 12, title: "Last name" },
    ],
    rows: [
      {
        cells: [
          { columnId: 12, value: "«Ito»" },
          { columnId: 11, value: "gout" },
        ],
      },
    ],
  },
  { mother: { lastName: "«White»" }, child: { lastName: "«Lee»", lab: "White cells" } },
  "name,channel\nAnn,Phone\nBob,Walk-in\n",
])(
  "a label covers its own value, and no other, in %j",
  checkerOf({ everywhere: ["phone", "lastName", "birthDate"] }),
);

each([
  { 身份证号码: ID, idNo: "E12345678", note: `见${ID}`, ssn: "«078-05-1120»" },
  { secret: JWT, client_secret: "«a1b2»", password: "«a1b2c3»", text: `{"secret":"${JWT}"}` },
])("reveal lifts just what it names: %j", checkerOf({ reveal: ["idCard", "secret"] }));

each([
  { identifier: [{ type: { text: "SSN" }, system: "urn:x", value: "«078051120»" }] },
  { type: { coding: [{ code: "PH", display: "Phone" }] }, value: "«4155550134»" },
  {
    telecom: [
      { system: "phone", value: "«555-0134»", use: "home" },
      { system: "url", value: "a" },
    ],
  },
  [
    { linkId: "1", text: "Phone", answer: "«x»" },
    { linkId: "2", text: "Allergy", answer: [{ valueString: "latex" }] },
  ],
  [
    { field: "birthDate", old: "«1974-12-25»", new: "«1974-12-26»", at: "2024-01-01" },
    { field: "ward", old: "North", new: "South" },
  ],
  { items: [{ field: "Last name", fromString: "«Ito»", toString: "«Sato»" }] },
  { 字段: "联系电话", 修改前: "«13812345678»", 修改后: "«13987654321»" },
  { definition: { name: "Phone" }, value: "«4155550134»" },
  { columnHeaders: [{ name: "dx" }, { name: "phone" }], rows: [["gout", "«4155550134»"]] },
  { meta: [{ name: "dx" }, { name: "dob" }], data: [["gout", "«1974-12-25»"]] },
  { keys: ["dx", "lastName"], values: ["gout", "«Ito»"] },
  {
    schema: { fields: [{ name: "dx" }, { name: "phone" }] },
    rows: [{ f: [{ v: "gout" }, { v: "«4155550134»" }] }],
  },
  {
    Rows: [{ Data: [{ VarCharValue: "gout" }, { VarCharValue: "«Ito»" }] }],
    ResultSetMetadata: { ColumnInfo: [{ Name: "dx" }, { Name: "last_name" }] },
  },
  {
    highlight: { "phone.keyword": ["«4155550134»"] },
    "Phone.Home": "«555-0134»",
    "phone.type": "cell",
  },
  {
    联系电话: "«010-12345678»",
    contactMobile: "«13812345678»",
    isMobile: true,
    microphone: "X1200",
  },
  { 出生日期: "«1974-12-25»", surname: "«Ito»", phoneType: "cell" },
  { encounterType: "Phone", value: "Stop warfarin now" },
  { type: "Phone", value: "Take 5 mg daily" },
  { encounterType: "Phone", orderNo: "20240301123" },
  { product: { name: "Phone" }, value: 599 },
  [{ birthDate: "«2024-03-01»" }, { birthDate: "«1980-01-01»", admitted: "2024-03-01" }],
  { rows: [{ birthDate: "«2024-03-01»" }, { birthDate: "«1980-01-01»" }], asOf: "2024-03-01" },
  [
    { lastName: "«White»", note: "Mr «White» called" },
    { lastName: "«Low»" },
    { lastName: "«Lee»", lab: "White blood cell count: Low" },
    { lastName: "«Low»", notes: [{ text: "Ms «Low» called" }, { text: "White coat" }] },
  ],
  [{ 姓名: "«高原»" }, { 姓名: "«李四»", 诊断: "高原反应" }],
  [{ phone: "«4155550134»" }, { note: "Her son is on «415-555-0134»" }],
  { contacts: [{ 姓名: "«张伟»" }, { 姓名: "«李娜»" }], note: "«张伟»来电" },
  [
    { label: "姓名", value: "«高原»" },
    { label: "备注", value: "«高原»已出院" },
  ],
  "姓名,诊断\n«高原»,肺炎\n«李四»,高原反应\n",
  "lastName,birthDate,admitted,lab\n«White»,«2024-03-01»,,\n«Lee»,«1980-01-01»,2024-03-01,White cells\n",
  '[{"lastName":"«White»"},{"lastName":"«Lee»","lab":"White cells, Mr «Lee»"}]',
  "<r><p><lastName>«White»</lastName></p><p><lastName>«Lee»</lastName><lab>White cells</lab></p></r>",
])(
  "a rule follows the record in %j",
  checkerOf({ everywhere: ["ssn", "phone", "lastName", "birthDate", "姓名"] }),
);

each([
  "JCB «3530111333300000001», Discover «6011000990139424124», Diners «3056 930902 5904»",
  "Maestro «6759649826438453» and «501800000009», order 1234567890123452",
])("the card detector knows each scheme: %j", checkerOf({ everywhere: [{ detect: "bank-card" }] }));

test.each([
  ["CSV", "no,身份证号,note\n", (n) => `${n},«E${1e7 + n}»,"two\nlines"\n`, ""],
  [
    "HTML",
    "<table><tr><th>no</th><th>ssn</th></tr>",
    (n) => `<tr><td>${n}</td><td>«${1e8 + n}»</td></tr>`,
    "</table>",
  ],
  ["JSON", '{"columns":["no","ssn"],"rows":[', (n) => `[${n},"«${1e8 + n}»"],`, "[]]}"],
  ["a log", "", (n) => `${n} ${n % 50 ? "served in good time" : `key «${PEM}»`}\n`, ""],
])("a long text of %s is masked across its pieces", async (_, head, row, tail) => {
  let text = head;
  for (let n = 0; text.length < 135_000; n++) text += row(n);
  await checkerOf({})(text + tail);
});

test("what holds no mask is not copied", async () => {
  const reply = { rows: [{ id: 1, note: "a password policy" }], owner: { password: "hunter22" } };
  const masked = await new MaskingPolicy({}, []).forCall([]).maskReply(reply);
  expect(masked.rows).toBe(reply.rows);
  expect([masked.owner.password, reply.owner.password]).toEqual(["[redacted]", "hunter22"]);
});

each([
  'rows.filter((x) => x.ssn === "«078051120»" && x.ward !== "North")',
  "rows.find((x) => '«4155550134»' == x.phone || x['lastName'] !== '«Ito»')",
  'x.phone.startsWith("«415555»"); .[] | select(.lastName == "«Ito»")',
  'const wanted = "«078051120»"; rows.filter((x) => [wanted, "«1120»"].includes(String(x.ssn)))',
  'x.lastName?.trim() === "«Ito»" || /«4155550134»/.test(x.phone) || x.ward === "North"',
  { oldpass: "«Old#12345»", pass: "«a b»", card: "Fix the build" },
])("the log hides %j", (marked) => {
  const json = JSON.stringify(marked);
  const masker = new MaskingPolicy({ logs: ["phone", "lastName"], reveal: ["ssn"] }, []).masker(
    "log",
  );
  const masked = masker.mask(JSON.parse(json.replace(/[«»]/g, "")));
  expect(JSON.stringify(masked)).toBe(json.replace(/«[^»]*»/g, "[redacted]"));
});

test("the quick screen passes over no built-in name", () => {
  const rules = new NameRules([], { audience: "result" });
  const names = new RandExp(rules.mentions.source.replace(/\(\?<?![^)]+\)/g, ""));
  let seed = 1;
  names.randInt = (from, to) => from + ((seed = (seed * 48_271) % 2_147_483_647) % (to - from + 1));
  const missed = Array.from({ length: 5000 }, () => names.gen()).filter(
    (name) => screenFor(rules)(name) !== "any",
  );
  expect(missed).toEqual([]);
});
