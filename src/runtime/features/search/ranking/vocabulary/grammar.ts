/** Words that carry no subject. */
export const STOP_WORDS = `
a, an, the, this, that, these, those, it, its, his, her, their, them, they, he, she, you, your, s, t
of, for, to, in, into, inside, on, onto, at, by, from, with, within, about, as, and, or, but, if, so
than, then, up, out, off, over, under, via, per, between, until, after, before, back, again, not, no
is, are, was, were, be, been, being, am, do, does, did, has, have, had, can, could, will, would
should, may, must, please, want, need, let, try to, like to, there, here, just, only, also, some, any
what, which, whose, where, when, why, how, whether, something, given, specified, specific
existing, certain, particular, whole, endpoint, controller, using, id, v1, v2, v3
的, 了, 着, 过, 吗, 呢, 吧, 啊, 把, 被, 给, 将, 对, 在, 从, 向, 到, 按, 和, 与, 及, 或, 是, 有, 为, 成, 个, 张, 条
这, 那, 该, 某, 其, 请, 帮, 要, 想, 能, 都, 还, 里, 中, 一个, 一条, 一张, 一份, 一笔, 一下, 一次, 一些, 这个, 那个
这些, 这张, 这条, 这份, 这笔, 某个, 指定, 根据, 按照, 通过, 帮我, 给我, 我想, 我要, 请问, 可以, 需要, 怎么, 如何, 怎样
什么, 哪些, 哪个, 是否, 有没有, 还有, 已经, 时候, 以后, 之后, 进行, 相关, 对应, 功能, 接口, 方法, 情况, 别的
那些, 这条, 这台, 这家, 这位, 这篇, 这种, 那条, 那句, 一台, 一篇, 一位, 一块, 一场, 一只, 一件, 一点, 几个, 几条, 台, 份, 笔, 位, 种
他, 她, 它, 他们, 我们, 咱们, 你, 大家, 别人, 这人, 人家, 就, 才, 也, 又, 再, 先, 得, 该, 让, 叫, 来, 去, 上, 下, 出, 起来, 过来, 出来
今天, 明天, 昨天, 昨晚, 今晚, 今年, 明年, 去年, 上周, 下周, 这周, 上个月, 下个月, 这个月, 刚才, 刚刚, 刚, 到底, 其实, 顺便, 直接, 麻烦
啥, 咋, 哪, 几, 呀, 嘛, 啦, 没, 没有, 不, 别, 很, 太, 好, 好了, 错了, 能不能, 可不可以, 是不是, 怎么样, 还是, 一起, 里面, 下面, 那边, 这儿
`;

/** A query that opens with one of these, or has one of the Chinese ones anywhere, wants to read. */
export const QUESTION_WORDS = `
what, which, who, whose, where, when, why, is, are, was, were, did, does, has, whether, how many, how much
who am i, 哪些, 哪个, 哪, 哪里, 哪儿, 几, 几个, 几条, 多少, 什么, 是否, 有没有, 谁, 我是谁, 情况, 吗, 啥, 咋样, 怎么样,
多久, 到哪, 能不能, 是不是, 还是, 了没, 哪来, 从哪, 几天, 谁动, 谁改, 谁删
`;

/** With no verb that is known, a Chinese request that has one of these still asks for a change. */
export const COMMAND_WORDS =
  "把, 将, 给, 让, 帮, 帮我, 吧, 一下, 要, 我要, 我想, 想, 得, 该, 先, 了, 个, 一个, 别, 往";

/** What comes before the verb, as in "how do I" and "I want to". */
export const OPENERS =
  "how, do, can, could, would, i, we, you, to, want, need, please, like to, try to, let, s, help, me";

/** A word before one of these is a verb, whatever else it can be: "star a repo", "open the door". */
export const DETERMINERS =
  "a, an, the, this, that, these, those, my, our, all, some, every, someone, somebody, it, new, another";

/** These may stand apart from their verb: "turn the alert off". */
export const PARTICLES = "up, down, on, off, in, out, over, back";

/** What follows one of these is a value, such as a name to look for, and says little about the tool. */
export const VALUE_MARKERS =
  "about, named, called, titled, containing, mentioning, matching, saying";

/** Verbs that say little more than an HTTP method does. */
export const PLAIN_VERBS = {
  read: `get, list, show, view, see, read, fetch, retrieve, display, return, look up, lookup, look at,
    tell me, give me, show me, browse, inspect, describe, query, select, 查, 看, 查询, 查看, 获取, 获得, 取得, 加载, 读取,
    列出, 看看, 看下, 瞧瞧, 查查, 浏览, 列表, 分页`,
  create: `create, add, make, new, insert, post, set up, 加, 建, 新, 创建, 新建, 新增, 添加, 增加, 建立, 录入`,
  update: `update, edit, change, modify, patch, alter, adjust, fix, correct, amend, put, 改, 换, 修改, 更新,
    编辑, 更改, 变更, 调整, 更换, 改成, 改为`,
  delete: `delete, remove, del, destroy, erase, drop, discard, get rid of, take off, take down, 删, 删除, 移除,
    删掉, 去掉, 去除`,
};

/** Other verbs, by what the operations that do them are likely to be. */
export const OTHER_VERBS = {
  read: `find, search, look for, download, export, count, check, compare, preview, 找, 搜, 搜索, 查找, 检索, 下载,
    导出, 统计, 预览, 检查, 导, 导出来, 导个表, 拉个表, 拉出来, 打包, 打个包, 打出来`,
  create: `send, submit, upload, import, register, sign up, invite, generate, publish, save, write, give, grant,
    assign, attach, start, trigger, launch, kick off, spin up, reply, react, comment, approve,
    subscribe, follow, join, pay, refund, merge, push, deploy, install, place, raise, set, 开, 发, 发送, 提交, 上传, 导入, 注册,
    邀请, 生成, 发布, 保存, 下单, 开通, 分配, 授权, 发起, 申请, 写, 传, 登记, 记, 记下, 录, 填, 补, 补上,
    报, 报上去, 领, 约, 约个, 订, 拉, 拉进, 加到, 放进, 画, 做, 办, 搞, 安排, 留言, 回复, 充, 充钱, 提现, 取出来, 提出来, 请假, 发给, 发出去`,
  update: `set, save, rename, close, reopen, mark, move, enable, disable, turn on, turn off, activate, deactivate,
    pause, resume, suspend, archive, restore, lock, approve, reject, dismiss, resolve, reset, replace, configure,
    increase, decrease, extend, upgrade, downgrade, scale, mute, hide, assign, give, grant, cancel, stop, 设置, 设为, 配置为,
    保存, 重命名, 改名, 关闭, 标记, 启用, 禁用, 停用, 暂停, 恢复, 锁定, 解锁, 审核, 审批, 同意, 拒绝, 驳回, 重置, 上架, 下架,
    发货, 分配, 授权, 取消, 刷新, 转移, 转给, 交给, 确认, 退回, 打回, 送审, 批, 过了, 不同意,
    否了, 退给, 停, 停掉, 关掉, 结束, 完工, 做完, 完成, 解决, 替我, 接手, 调到, 锁住, 调高, 调低, 换成, 标成, 撤, 撤了`,
  delete: `cancel, revoke, stop, end, terminate, clear, clean, clean up, purge, prune, wipe, kick, withdraw, undo, lift,
    unsubscribe, unfollow, unassign,
    disable, turn off, 取消, 撤销, 撤回, 清空, 清除, 清理, 注销, 作废, 踢, 解除, 不要, 不想要, 不要了, 不再,
    撤, 撤了, 撤掉, 清了, 清掉, 移出, 踢出, 踢掉`,
};
