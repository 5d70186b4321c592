import { expect, it } from "vitest";
import { holdsServiceMask } from "../../../src/wire/service-masks.js";

const MASKED = `张* | 张*三 | *芳 | 欧阳** | 王＊＊ | 北京市朝阳区**** | 浙江省**市**区 | 138****1234 | 1101**********002X | ***-**-1120
  | XXX-XX-1120 | xxxx xxxx xxxx 1234 | 138xxxx1234 | 6222 **** **** 1234 | **** 1234 | ••••1234 | ●●●●●● | ****** | *** | J*** S***
  | j***n@g***l.com | j**@example.com | a*@example.com | sk-****abcd | sk_live_*** | 1990-**-** | 京A**123 | [REDACTED] | ###-##-1120 | 138××××1234 | sk-…a1b2 | ****-**-**
  | https://ann:****@db.test/x | {"user":"ann","password":"******"} | Call the member back on 138****1234 about the claim, and note what was said in the file for the next shift`;

const PLAIN = `/api/** | /admin/**/edit | **/*.ts | com.example.** | *.example.com | * | ** | *:*:* | system:user:* | 0 0 * * * ? | */5 * * * *
  | **urgent** | ***very*** | 这是**重要**通知 | A **bold** word | 2**8 | x**2 | **kwargs | 5* | 10*20*30 | 长*宽 | 数量*单价 | SELECT * FROM t
  | 10×20 | #,##0.00 | ###-#### | main...next | XXL | XXXL | XXX-1234 | 0x1234 | 192.168.*.* | • first | 0.5g*24片 | ^a.*b$ | /** A comment */ | *** NOTE *** | /api/**,/admin/** | **OK**`;

const each = (list: string) => list.split("|").map((value) => value.trim());

it("knows a service's masks", () => {
  expect(each(MASKED).filter((value) => !holdsServiceMask(value))).toEqual([]);
});

it("leaves other stars alone", () => {
  expect([...each(PLAIN), "Title\n\n***\n\n**Text**"].filter(holdsServiceMask)).toEqual([]);
});
