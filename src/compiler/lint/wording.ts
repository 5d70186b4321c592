import { words } from "../../base/case.js";
import { singular } from "../../base/singular.js";

/** Words that name no subject. */
const GENERIC_WORDS = new Set(
  (
    "a an the this that it to of for with and or by from in on is some any all my new " +
    "get gets list lists fetch fetches retrieve retrieves return returns read find query search " +
    "create creates add update updates set put post patch delete deletes remove save " +
    "do does handle handles process processes run runs execute executes exec perform performs " +
    "call calls invoke manage manages use used make makes work works " +
    "data info information detail details thing things stuff something various misc item items " +
    "object objects value values result results request requests id " +
    "related general generic different several about as needed etc " +
    "tool api endpoint operation op method function func handler helper util action " +
    "test temp tmp foo bar baz todo tbd fixme description string"
  ).split(" "),
);

const GENERIC_CHINESE =
  /查询|查看|获取|取得|返回|新增|添加|创建|修改|更新|编辑|删除|保存|处理|执行|调用|进行|操作|数据|信息|内容|列表|详情|详细|结果|请求|接口|方法|工具|功能|相关|一些|所有|全部|通用|用于|用来|这个|一个|测试|待补充|待定|暂无|描述|[的了和或该无]/g;

export function isGenericWord(word: string): boolean {
  return GENERIC_WORDS.has(word.replace(/\d+$/, "")) || /^[a-z]?\d*$/.test(word);
}

/** The English words of a text that name a subject, in the singular. */
export function subjectWords(text: string): string[] {
  return words(text)
    .filter((word) => !isGenericWord(word))
    .map(singular);
}

/** The letters of a text in scripts other than Latin. */
export function otherLetters(text: string): string {
  return text.replace(/[\p{Script=Latin}\P{L}]+/gu, "");
}

/** The same, less the Chinese words that name no subject. */
export function otherSubject(text: string): string {
  return otherLetters(text.replace(GENERIC_CHINESE, ""));
}
