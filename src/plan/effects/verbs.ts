// These words decide what an operation is taken to do. They never decide its name.

const set = (list: string): ReadonlySet<string> => new Set(list.split(" "));

export const READ_VERBS = set(
  "get list find search query fetch read retrieve show view check count lookup load download export describe is has",
);

/** Verbs that take something away for good. */
export const DESTRUCTIVE_VERBS = set("delete del remove destroy purge wipe truncate erase drop");

/** Verbs that are rarely nouns: as a path segment they mean a change, whatever the operation is called. */
export const PLAIN_WRITE_VERBS = set(
  "delete del remove destroy purge wipe truncate erase logout logoff signout execute cancel revoke reset " +
    "enable disable activate deactivate approve reject unbind unsubscribe restart shutdown withdraw submit kill",
);

/** Verbs that mean a change when they start an operation's name or its last path segment. */
export const WRITE_VERBS = set(
  `${[...PLAIN_WRITE_VERBS].join(" ")} add create insert save update edit modify change set put send clear clean ` +
    "drop run start stop pause resume trigger refresh sync publish unpublish lock unlock bind kick pay refund " +
    "confirm register upload move copy assign grant close force mark toggle flush evict",
);

/** A summary that starts with a verb of deletion or, in Chinese, ends with one. */
export const SUMMARY_DELETES =
  /^(?:(?:bulk|batch|permanently) )?(?:delete|remove|destroy|purge|wipe|erase)s?\b|^(?:批量|一键|永久|彻底|物理|逻辑|(?:根据|通过).{1,12}?)?(?:删除|移除|清空|销毁)(?!.*(?:列表|历史|查询|统计|页面|校验|检查|[前后]))|(?<![否能可已未被销消复])(?:删除|清空|销毁)(?:接口)?$/i;

/** A Chinese summary that starts with a verb of change, unless it names a view such as 修改记录. */
export const CHINESE_WRITE =
  /^(?:批量|一键)?(?:删除|移除|清空|清除|新增|添加|创建|保存|修改|更新|编辑|重置|提交|审核|审批|撤销|撤回|取消|作废|启用|禁用|停用|发送|同步|刷新|执行|退出|注销|绑定|解绑|发布|导入)(?!.*(?:列表|详情|记录|日志|历史|查询|统计|模板|页面))/;
