import type { ApiOperation } from "../../api/api.js";
import { capitalise } from "../../../base/case.js";
import { clip, oneLine } from "../../../base/line.js";

/** Claude Code cuts a description at 2 KB. */
const LONGEST_DESCRIPTION = 2000;
const LONGEST_TITLE = 80;

const NO_SUBJECT =
  /分页|批量|条件|根据|通过|主键|编号|查询|查看|查找|搜索|获取|获得|新增|新建|添加|增加|创建|修改|更新|编辑|删除|移除|保存|提交|审核|导入|导出|上传|下载|启用|禁用|列表|详情|详细|信息|数据|记录|状态|所有|全部|单个|单条|一条|接口|[的或和按]|(?<![a-z])(?:add|create|insert|save|update|edit|delete|remove|get|list|find|query|search|page|paged|batch|import|export|details?|info|all|one|by|or|ids?|excel)(?![a-z])|[\s\p{P}]/giu;

/** What the spec says an operation does, for a model. */
export function describeOperation(operation: ApiOperation, usage?: string): string {
  const { summary, description, deprecated, permissions, route } = operation;
  const repeats =
    summary !== undefined &&
    description?.toLowerCase().startsWith(summary.toLowerCase().replace(/\.$/, ""));
  const said = [repeats ? undefined : summary, description]
    .filter((text) => text !== undefined)
    .map((text, index) => (index === 0 ? withSubject(text, operation) : text))
    .join("\n\n");
  const notes = [
    usage,
    deprecated ? "Deprecated." : "",
    permissions ? `Requires: ${permissions.join(", ")}.` : "",
  ]
    .filter(Boolean)
    .join(" ");
  const text = clip(said || route, LONGEST_DESCRIPTION - notes.length - 2);
  return notes ? `${text}\n\n${notes}` : text;
}

export function titleOf(name: string, operation?: ApiOperation): string {
  const said = operation && withSubject(operation.summary ?? "", operation);
  const summary = oneLine(said ?? "").replace(/[.。]$/, "");
  return summary && summary.length <= LONGEST_TITLE
    ? summary
    : capitalise(name.replaceAll("_", " "));
}

/** 添加 or "List" fits every controller, so the tag has to say what is added or listed. */
function withSubject(text: string, { tags: [tag] }: ApiOperation): string {
  const isBare = text !== "" && text.length <= 30 && text.replace(NO_SUBJECT, "") === "";
  if (!isBare || tag === undefined || tag === "default") return text;
  return /[^ -~]/.test(text) ? `${tag}：${text}` : `${tag}: ${text}`;
}
