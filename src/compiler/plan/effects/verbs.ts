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

/** Acts of finance, care and sign-in. They count where nothing in the name or summary says "read". */
export const ACTS = set(
  "settle surrender adjudicate reverse void reprint dispense discharge admit prescribe recharge deduct debit " +
    "disburse remit reimburse freeze unfreeze renew reinstate terminate suspend underwrite endorse enroll reconcile " +
    "redeem writeoff checkin checkout signin login authenticate rollback reopen reassign resend retry finalize finalise",
);

/** Acts that are as often the name of a record, so they count only as an operation's whole name. */
export const ACT_NOUNS = set(
  "transfer charge reversal settlement capture payout deposit book issue post",
);

export const CHINESE_ACT =
  /日结|月结|结账|结算|清算|轧账|过账|入账|记账|核销|冲正|冲销|冲红|红冲|退保|退费|退款|退号|退药|退货|续保|续费|复效|投保|承保|核保|核赔|批改|报案|立案|结案|赔付|扣款|扣费|缴费|收费|支付|付款|放款|还款|转账|划拨|充值|提现|冻结|解冻|挂失|销户|开户|开票|重打|补打|挂号|发药|开立|接诊|叫号|入院|出院|转科|签到|签收|领取|兑换|发货|出库|入库|登录/;

/** Words besides the verbs of reading that name something to look at. */
export const VIEW_WORDS = set(
  "return select page detail info status state history log record report statistic stat summary preview quote " +
    "option tree result profile me health version index all by total",
);

export const CHINESE_VIEW =
  /查询|查看|查找|获取|获得|搜索|检索|列出|列表|分页|详情|明细|信息|记录|历史|日志|统计|汇总|报表|状态|结果|进度|预览|试算|导出|下载|是否|数量|方式|类型|规则|标准/;

export const QUERY_VERBS = set(
  "get gets list lists find finds search searches query queries fetch retrieve retrieves select page count lookup describe",
);

/** What a POST may make anew each time that it is asked to "get" one. */
export const ISSUED = set(
  "token captcha otp session credential password secret key url link lease ticket job next or",
);

export const CHINESE_QUERY =
  /^(?:(?:根据|通过|按照?).{1,16}?)?(?:分页|批量|条件|模糊)?(?:查询|查看|获取|搜索|检索|统计)|(?:查询|列表|分页|详情)$/;

export const CHINESE_ALSO_CHANGES =
  /并|同时|验证码|令牌|凭证|新增|添加|创建|保存|修改|更新|删除|提交|同步|刷新|生成|发起|导入/;

export const HANDS_OVER =
  /\b(?:reset|change|set|update) (?:\w+ ){0,2}(?:password|passwd|pwd)\b|\b(?:password|pwd) reset\b|\b(?:transfer|change|reassign) (?:\w+ ){0,2}owner(?:ship)?\b|\bowner(?:ship)? transfer\b|\btransfer (?:an? |the )?(?:repo(?:sitory)?|project|organi[sz]ation|account|team|domain)\b|\b(?:repo|project) transfer$/;

export const CHINESE_HANDS_OVER =
  /(?:重置|重设|修改).{0,6}密码|密码重置|转让|过户|移交|(?:转移|变更).{0,6}(?:所有[权者人]|负责人|投保人)/;
