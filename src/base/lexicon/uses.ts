// Words, tagged by use. The first part of a tag names the only code that reads it, so a word added
// for search changes no name or effect. Spaces part the words, and `_` joins those of a phrase.

export const USES = {
  // The names of new entries.

  /** An id made only of generic words needs a noun from its path. */
  "name.genericVerb": `get list find search query fetch read retrieve show count load download
    export import add create insert save update edit modify patch put post delete del remove
    select upload batch head options generate execute preview notify submit cancel audit`,
  "name.genericNoun": `one all by id ids info detail details page index item data tree status new
    many handle handler url`,
  /** These lead the name when they start the last path segment, as in `/orders/approve`. */
  "name.action": `view check lookup describe is has destroy purge wipe truncate erase logout
    logoff signout revoke reset enable disable activate deactivate approve reject unbind
    unsubscribe restart shutdown withdraw kill change set send clear clean drop run start stop
    pause resume trigger refresh sync publish unpublish lock unlock bind kick pay refund confirm
    register move copy assign grant close force mark toggle flush evict validate verify
    duplicate restore`,
  /** A name that is too long keeps these, and loses its fillers first. */
  "name.keptVerb": `get list create update delete set add remove`,
  "name.filler": `a an the for of to in on from with and or using by`,
  /** An id that starts with one of these was copied to a DELETE from another method. */
  "name.notOfDelete": `get list find add create save update`,
  /** A summary made only of these needs its tag to say what it acts on. */
  "name.bareSummary": `add create insert save update edit delete remove get list find query search
    page paged batch import export detail details info all one by or id ids excel 分页 批量 条件
    根据 通过 主键 编号 查询 查看 查找 搜索 获取 获得 新增 新建 添加 增加 创建 修改 更新 编辑 删除
    移除 保存 提交 审核 导入 导出 上传 下载 启用 禁用 列表 详情 详细 信息 数据 记录 状态 所有 全部
    单个 单条 一条 接口 的 或 和 按`,

  // Whether an operation changes anything.

  "effect.read": `get list find search query fetch read retrieve show view check count lookup load
    download export describe is has`,
  /** Other words that name something to look at. */
  "effect.view": `return select page detail info status state history log record report statistic
    stat summary preview quote option tree result profile me health version index all by total
    查询 查看 查找 获取 获得 搜索 检索 列出 列表 分页 详情 明细 信息 记录 历史 日志 统计 汇总 报表
    状态 结果 进度 预览 试算 导出 下载 是否 数量 方式 类型 规则 标准`,
  /** After a verb of change these name a view of it, as in 修改记录. */
  "effect.viewOfChange": `列表 详情 记录 日志 历史 查询 统计 模板 页面`,
  /** These are rarely nouns, so as a path segment they mean a change whatever the id says. */
  "effect.plainWrite": `delete del remove destroy purge wipe truncate erase logout logoff signout
    execute cancel revoke reset enable disable activate deactivate approve reject unbind
    unsubscribe restart shutdown withdraw submit kill`,
  /** These mean a change when they start an id, a summary in Chinese or the last path segment. */
  "effect.write": `add create insert save update edit modify change set put send clear clean drop
    run start stop pause resume trigger refresh sync publish unpublish lock unlock bind kick pay
    refund confirm register upload move copy assign grant close force mark toggle flush evict 删除
    移除 清空 清除 新增 添加 创建 保存 修改 更新 编辑 重置 提交 审核 审批 撤销 撤回 取消 作废 启用
    禁用 停用 发送 同步 刷新 执行 退出 注销 绑定 解绑 发布 导入`,
  /** Acts of finance, care and sign-in. They count where no other word says "read". */
  "effect.act": `settle surrender adjudicate reverse void reprint dispense discharge admit
    prescribe recharge deduct debit disburse remit reimburse freeze unfreeze renew reinstate
    terminate suspend underwrite endorse enroll reconcile redeem writeoff checkin checkout signin
    login authenticate rollback reopen reassign resend retry finalize finalise 日结 月结 结账 结算
    清算 轧账 过账 入账 记账 核销 冲正 冲销 冲红 红冲 退保 退费 退款 退号 退药 退货 续保 续费 复效
    投保 承保 核保 核赔 批改 报案 立案 结案 赔付 扣款 扣费 缴费 收费 支付 付款 打款 放款 还款 转账
    划拨 充值 提现 冻结 解冻 挂失 销户 开户 开票 重打 补打 挂号 发药 开立 接诊 叫号 入院 出院 转科
    签到 签收 领取 兑换 发货 出库 入库 登录`,
  /** These as often name a record, so they are an act only as a whole id. */
  "effect.actAlone": `transfer charge reversal settlement capture payout deposit book issue post`,
  /** A library may store these where no call shows it. */
  "effect.issued": `captcha otp`,

  // Which writes update a record, and which read gives it.

  "edit.update": `update edit modify replace overwrite amend 修改 更新 编辑`,
  "edit.save": `save upsert 保存`,
  "edit.create": `create add insert register 新增 添加 创建`,
  /** By these a PUT does something to a record, and does not store one. */
  "edit.action": `accept ack acknowledge activate add admit apply approve assign attach bind cancel
    clear clone close complete confirm convert deactivate decline delete demote deny deploy detach
    disable discharge dismiss dispatch enable enroll escalate execute expire extend finalize finish
    freeze join pause postpone promote publish rebase recall redeem refresh refuse regenerate reject
    remove rename renew reopen reschedule resend reset resolve restart restore resume retry revert
    revoke rollback rotate send settle snooze start stop submit subscribe suspend terminate toggle
    validate verify void withdraw 批量 审核 审批 发布 撤回 撤销 取消 作废 启用 禁用 停用 发送 同步 刷新 执行 绑定 解绑
    重置 提交 合并 打款 支付 退款 冻结 解冻 确认 驳回 关闭 移动 转移 已读 终止`,
  /** These may name a record instead. */
  "edit.actionOrRecord": `archive audit ban batch block bulk checkin checkout copy flag follow grant
    invite leave like lock mark merge move pay payout pin refund release run share ship star sync
    transfer trigger upload`,
  /** After one of those, these show that it does: `/transfer-limits`. */
  "edit.part": `rule policy option limit info detail note plan schedule template address account`,
  /** These store what they are given, and do not say whether the rest is kept. */
  "edit.set": `set change configure define put store write`,
  /** `changeStatus` sets one thing, although it often takes the whole entity as its body. */
  "edit.oneSetting": `status state password passwd pwd pass sort avatar`,
  /** At the end of a path these say what is done to a record, and not which kind of record it is. */
  "edit.doing": `get find query select load fetch read view show info detail form full raw one by id or add
    delete del remove`,
  /** Each caller, or the whole service, has just one of these. */
  "edit.singleton": `me my self current profile setting config configuration preference 配置 设置`,

  // What an operation does, read as a verb and its object. First the verbs.

  "act.query": `get list find search query fetch retrieve select page count lookup describe 查询
    查看 查找 获取 获得 搜索 检索 列出 列表 分页 详情 统计`,
  /** Other verbs that leave their object as it is. */
  "act.look": `read show view check validate verify test preview simulate calculate compute
    estimate quote export download print translate calc introspect evaluate analyze explain 校验 检查
    验证 测试 预览 试算 测算 计算 导出 下载 打印 是否 模拟 预估`,
  /** After another verb these show that it is only tried, as in `refund-preview`. */
  "act.trial": `preview estimate quote simulation calc calculation trial eligibility validation 试算
    测算 预览 预估`,
  "act.edit": `update edit modify change patch replace rename save set mark annotate upsert adjust
    configure 修改 更新 编辑 变更 更改 更换 保存 设置 配置 调整 标记 维护 设为 改`,
  /** With a payment as their object, these move money. */
  "act.make": `create add insert make retry reverse place setup takeout convert 新增 新建 添加 创建 重试`,
  /** So do these, which may leave the deed to their object: "confirm the deletion", 申请退保. */
  "act.carryOut": `request submit initiate start execute perform process approve confirm apply
    audit run trigger 发起 提交 执行 确认 审核 审批 申请 办理 同意`,
  /** These move money even when their object only names a sum. */
  "act.move": `issue send collect release distribute move draw 发放 领取 收取 释放 发送`,
  "act.other": `upload import sync restore undo reject register flag schedule book categorize
    categorise classify reconcile match archive remind notify copy clone reply rate 上传 导入 同步 恢复 撤回
    驳回 拒绝 对账 归档 转办 转派 转院 转诊 转科 调岗 催缴 回复 收藏 点赞 评价`,
  "act.delete": `delete del remove destroy purge wipe truncate erase expunge teardown decommission
    deprovision obliterate shred 粉碎 删除 移除 销毁 抹除 删 删掉 擦除`,
  /** These delete too, unless their object is transient. */
  "act.clear": `clear clean cleanup prune drop empty flush discard trash flushall flushdb
    unregister deregister 清空 清除 清理 格式化`,
  "act.pay": `pay repay withdraw disburse remit reimburse recharge topup cashout deduct settle
    redeem buy sell wire donate tip withhold 退还 返还 缴纳 补缴 打赏 发红包 垫付 赎回 申购 分账 提款 取款 存款 代发 返现 返款 结汇
    购汇 发工资`,
  /** These are verbs or nouns by their place: "refund a charge", "create a refund". */
  "act.payOrPayment": `refund transfer charge payout deposit debit capture purchase checkout
    reversal credit 支付 付款 打款 放款 还款 汇款 转账 划拨 划款 拨付 给付 赔付 退款 退费 扣款
    扣费 缴费 收费 收款 充值 提现 结算 清算 结账 代扣 代付 冲正 红冲 冲红 核销 购买 发薪 冲销`,
  /** These move money as verbs, and as nouns are only records: "bill the customer", "create a bill". */
  "act.payAsVerb": `bill sweep liquidate fund trade claw`,
  /** Done to a machine, these lose what it holds. */
  "act.wipe": `release format rebuild reinstall reimage 释放 重装 重建`,
  "act.machine": `instance server vm disk volume drive 实例 服务器 主机 磁盘 云盘`,
  /** What these do cannot be undone. */
  "act.end": `terminate void surrender writeoff anonymize anonymise offboard forfeit 终止 作废 退保 销户
    注销 解约 日结 月结 撤单 离职 辞退 解雇 销账 报废 匿名化`,
  /** Each of these stands for the verb after its colon. */
  "act.deed": `deletion:delete removal:remove destruction:destroy erasure:erase
    termination:terminate cancellation:cancel cancelation:cancel closure:close revocation:revoke
    suspension:suspend deactivation:deactivate impersonation:impersonate anonymization:anonymize
    redemption:redeem rotation:rotate`,
  /** These cannot be undone when their object is a commitment. */
  "act.cancel": `cancel close rescind 取消 撤销 关闭 解除`,
  /** These change access whatever their object. */
  "act.grant": `grant revoke authorize deauthorize ban unban kick impersonate invite share unshare
    kickout 授权 赋权 吊销 封禁 解封 拉黑 强退 踢出 邀请 转让 过户 移交 变更投保人 投保人变更 挂失 下线用户 强制下线 踢下线 解挂`,
  /** These change access when their object is an account. */
  "act.switch": `enable disable activate deactivate lock unlock block unblock suspend unsuspend
    freeze unfreeze promote demote logout reactivate 启用 禁用 停用 锁定 解锁 冻结 解冻 封停 激活`,
  "act.assign": `assign unassign reassign attach detach bind unbind 分配 赋予 绑定 解绑 转移 加入`,
  "act.renew": `reset rotate regenerate generate refresh renew roll recover invalidate 重置 重设 轮换 生成
    刷新 找回 续期`,
  "act.receive": `handle receive 处理 接收`,
  "act.session": `login logon signin logout logoff signout authenticate 登录 登陆 登入 登出
    退出登录 注销登录`,

  // Then their objects, and the words around them.

  "act.payment": `payment repayment withdrawal disbursement remittance reimbursement settlement
    transaction money fund balance payroll donation standing_order direct_debit policy_loan
    fx_conversion currency_conversion issuing_authorization card_authorization
    payment_authorization payment_order refund_order recharge_order payout_order pay_order pay_run
    chargeback clawback overpayment escrow ach book_transfer 赔款 余额 资金 理赔款 赔偿金 红包 款项 货款`,
  /** Sums of money, which are as often just recorded. */
  "act.sum": `premium salary wage bonus commission dividend fee cash check cheque paycheck 工资 薪资
    奖金 保费 押金 保证金 佣金 红利 分红 补贴 津贴 年金 生存金 费用`,
  /** Whoever changes one of these decides where money goes. */
  "act.destination": `payee beneficiary bank_account external_account bank_detail direct_deposit
    payout_account payout_method payout_destination mandate 银行卡 银行账户 银行账号 收款账户 收款账号 收款人 受益人`,
  /** To transfer, withdraw, capture or check out one of these moves no money. */
  "act.work": `ticket issue task case call employee patient dept department stock drug goods
    application approval process instance book screenshot image photo post claim lead conversation
    chat document file inventory warehouse hospital student bid offer consent log trace packet
    snapshot event branch 工单 任务 库存`,
  "act.commitment": `order policy contract subscription account booking reservation invoice
    agreement lease loan 订单 保单 合同 账户 账号 订阅 发票`,
  "act.credential": `password passwd pwd passphrase passcode credential secret token key apikey
    mfa 2fa totp authentication card_pin pin_code recovery_code backup_code keypair key_pair 密码 口令
    密钥 秘钥 令牌`,
  /** These are credentials when they are reset or rotated. */
  "act.renewable": `pin factor certificate cert otp 证书`,
  /** Before "key" or "token", these show that it opens nothing. */
  "act.notCredential": `cache config translation device push fcm csrf upload page foreign primary
    sort partition routing idempotency metadata label field locale design kv 缓存 设备 国际化`,
  "act.access": `permission perm privilege acl access authority collaborator ownership admin
    administrator superuser protection allowlist whitelist datascope sharing ruleset firewall
    security_group access_policy iam_policy bucket_policy security_policy blocklist blacklist
    denylist share_link shared_link public_link signatory acl_policy permission_policy
    password_policy role_policy firewall_policy allowed_ip managed_policy 权限 管理员 所有权 白名单 黑名单 安全组
    防火墙 权限策略 访问策略`,
  /** To change one of these is to change what it is part of: a firewall's rule. */
  "act.part": `rule entry assignment binding ip 规则`,
  /** Naming another one hands a thing over, and editing one does not. */
  "act.owner": `owner 所有者 所有人 负责人`,
  "act.handOver": `transfer change set 变更 更换 设置`,
  /** Of a group, these give access. */
  "act.place": `membership invitation`,
  /** Giving one to an account changes access, and renaming one does not. */
  "act.role": `role 角色`,
  /** Among the values of a role, these show that it allows something. */
  "act.rank": `viewer editor reader writer maintainer manager guest readonly read write root 只读`,
  /** What a role allows, as an argument. */
  "act.roleContent": `menu scope resource 菜单 资源`,
  "act.account": `user account admin member employee staff 用户 账号 帐号 账户 成员 员工`,
  /** The accounts whose status says whether they can sign in. */
  "act.login": `user account admin 用户 账号 帐号 账户`,
  /** Besides accounts, whatever is switched off to keep someone out. */
  "act.switchable": `card login 登录`,
  /** Joining one gives access. */
  "act.group": `role team group org organization organisation workspace project repo repository
    tenant guild 角色 团队 用户组 组织 项目`,
  /** An invitation to one of these gives no access. */
  "act.occasion": `interview meeting event survey 面试 会议 问卷`,
  /** A thing that only describes another: a comment on a payment moves no money. */
  "act.aside": `comment note remark memo label tag attachment description reason method link
    config configuration setting rule template type channel status record log report receipt
    reminder notification notice email hint cache filter category nickname title draft plan
    schedule grade term code limit alert proof letter statement history summary stat faq
    key_result drop_off drop_down feedback score endpoint 评论 备注 留言 标签 附件 说明 原因 方式 链接 配置 设置 规则 标准
    模板 类型 渠道 状态 记录 日志 报表 凭证 提醒 通知 缓存 预授权 收费项目 票据 验证码 草稿 计划 套餐 限额 分类 回单 明细 反馈 历史 问卷 面谈`,
  /** Nothing is lost by clearing one of these. */
  "act.transient": `cache filter selection badge 缓存 筛选`,
  "act.callback": `callback ipn 回调 异步通知 回跳`,
  /** A callback when it is about a payment, or is said to be received. */
  "act.notice": `notify notification webhook 通知`,
  "act.payer": `alipay wechat wechatpay weixin wx wxpay unionpay paypal stripe 支付宝 微信 银联`,
  /** Beside an amount, an argument that starts with one of these shows a payment. */
  "act.payee": `payee iban destination beneficiary recipient to_account bank_account bank_card`,
  /** An argument that ends in one of these says what is to be done. */
  "act.chooser": `action act op oper operation command cmd do event decision verb operate`,
  /** These are watched for where nothing lists what such an argument may be. */
  "act.usualDeed": `delete del remove destroy purge erase pay refund withdraw transfer payout
    terminate void revoke 删除 移除 支付 退款 提现 转账 终止 作废`,
  /** And one of these, what the record is to become. */
  "act.state": `type kind mode status state flag`,
  /** Before one of those, these show that it chooses the deed: `bizType`. */
  "act.business": `biz business trade txn trans transaction 业务 交易`,
  /** A list of these is a list of things to do. */
  "act.command": `action operation op command`,
  /** Values of these arguments only mention an act. */
  "act.mention": `event trigger scope permission sort order field`,
  "act.clause": `and or then 并且 并 或`,
  "act.preposition": `to for from on of in with by as at into onto via using about between against over
    under before after when without per`,
  "act.determiner": `a an the this all my your one some`,
  /** These may stand around a verb or after its object, and change neither. */
  "act.filler": `batch bulk multiple permanently force do new id ids info data request async
    intent level restriction detail s now immediately 批量 一键 永久 彻底 物理 逻辑 强制 接口 操作 信息 数据 单 的`,

  // The writes that `verify` tries.

  /** Whatever does one of these tells someone, which no delete takes back. */
  "verify.tell": `send sent resend notify notifies notified emailed broadcast announce invite remind
    发送 群发 推送 通知 下发`,
  /** So does whatever makes one of these. */
  "verify.message": `message msg email mail sms notification notice announcement invitation invite
    reminder alert push comment review reply tweet webhook hook 消息 短信 邮件 站内信 私信 公告 提醒 评论 回复 留言`,
  /** A service may know a record by one of these, so a usual value could overwrite another record. */
  "verify.unique": `name username nickname title login slug key code no number sku email mail phone
    mobile account label path url`,

  // Lint.

  /** Words that name no subject. */
  "lint.generic": `a an the this that it to of for with and or by from in on is some any all my
    new get gets list lists fetch fetches retrieve retrieves return returns read find query search
    create creates add update updates set put post patch delete deletes remove save do does handle
    handles process processes run runs execute executes exec perform performs call calls invoke
    manage manages use used make makes work works data info information detail details thing
    things stuff something various misc item items object objects value values result results
    request requests id related general generic different several about as needed etc tool api
    endpoint operation op method function func handler helper util action test temp tmp foo bar
    baz todo tbd fixme description string 查询 查看 获取 取得 返回 新增 添加 创建 修改 更新 编辑
    删除 保存 处理 执行 调用 进行 操作 数据 信息 内容 列表 详情 详细 结果 请求 接口 方法 工具 功能
    相关 一些 所有 全部 通用 用于 用来 这个 一个 测试 待补充 待定 暂无 描述 的 了 和 或 该 无`,
  /** Names that differ only within one of these four are easily confused. */
  "lint.get": `get fetch retrieve read show view lookup query find`,
  "lint.create": `create add insert new make`,
  "lint.update": `update edit modify change patch`,
  "lint.delete": `delete remove del destroy`,

  // Search.

  /** Words that carry no subject. */
  "search.stop": `a an the this that these those it its his her their them they he she you your s
    t of for to in into inside on onto at by from with within about as and or but if so than then
    up out off over under via per between until after before back again not no is are was were be
    been being am do does did has have had can could will would should may must please want need
    let try_to like_to there here just only also some any what which whose where when why how
    whether something given specified specific existing certain particular whole endpoint
    controller using id v1 v2 v3 的 了 着 过 吗 呢 吧 啊 把 被 给 将 对 在 从 向 到 按 和 与 及 或
    是 有 为 成 个 张 条 这 那 该 某 其 请 帮 要 想 能 都 还 里 中 一个 一条 一张 一份 一笔 一下
    一次 一些 这个 那个 这些 这张 这条 这份 这笔 某个 指定 根据 按照 通过 帮我 给我 我想 我要 请问
    可以 需要 怎么 如何 怎样 什么 哪些 哪个 是否 有没有 还有 已经 时候 以后 之后 进行 相关 对应
    功能 接口 方法 情况 别的 那些 这台 这家 这位 这篇 这种 那条 那句 一台 一篇 一位 一块 一场 一只
    一件 一点 几个 几条 台 份 笔 位 种 他 她 它 他们 我们 咱们 你 大家 别人 这人 人家 就 才 也 又
    再 先 得 让 叫 来 去 上 下 出 起来 过来 出来 今天 明天 昨天 昨晚 今晚 今年 明年 去年 上周 下周
    这周 上个月 下个月 这个月 刚才 刚刚 刚 到底 其实 顺便 直接 麻烦 啥 咋 哪 几 呀 嘛 啦 没 没有
    不 别 很 太 好 好了 错了 能不能 可不可以 是不是 怎么样 还是 一起 里面 下面 那边 这儿`,
  /** A query that opens with one of these, or has a Chinese one anywhere, wants to read. */
  "search.question": `what which who whose where when why is are was were did does has whether
    how_many how_much who_am_i 哪些 哪个 哪 哪里 哪儿 几 几个 几条 多少 什么 是否 有没有 谁 我是谁
    情况 吗 啥 咋样 怎么样 多久 到哪 能不能 是不是 还是 了没 哪来 从哪 几天 谁动 谁改 谁删`,
  /** With no known verb, a Chinese request that has one of these still asks for a change. */
  "search.command": `把 将 给 让 帮 帮我 吧 一下 要 我要 我想 想 得 该 先 了 个 一个 别 往`,
  /** What comes before the verb, as in "how do I" and "I want to". */
  "search.opener": `how do can could would i we you to want need please like_to try_to let s help
    me`,
  /** A word before one of these is a verb, whatever else it can be: "star a repo". */
  "search.determiner": `a an the this that these those my our all some every someone somebody it
    new another`,
  /** These may stand apart from their verb: "turn the alert off". */
  "search.particle": `up down on off in out over back`,
  /** What follows one of these is a value, which says little about the tool. */
  "search.valueMarker": `about by named called titled containing mentioning matching saying`,
  /** Verbs that say little more than an HTTP method does. */
  "search.read": `get list show view see read fetch retrieve display return look_up lookup look_at
    tell_me give_me show_me browse inspect describe query select 查 看 查询 查看 获取 获得 取得
    加载 读取 列出 看看 看下 瞧瞧 查查 浏览 列表 分页`,
  "search.create": `create add make new insert post set_up 加 建 新 创建 新建 新增 添加 增加 建立
    录入`,
  "search.update": `update edit change modify patch alter adjust fix correct amend put 改 换 修改
    更新 编辑 更改 变更 调整 更换 改成 改为`,
  "search.delete": `delete remove del destroy erase drop discard get_rid_of take_off take_down 删
    删除 移除 删掉 去掉 去除`,
  /** Other verbs, by what the operations that do them are likely to be. */
  "search.other.read": `find search look_for download export count check compare preview 找 搜
    搜索 查找 检索 下载 导出 统计 预览 检查 导 导出来 导个表 拉个表 拉出来 打包 打个包 打出来`,
  "search.other.create": `send submit upload import register sign_up invite generate publish save
    write give grant assign attach start trigger launch kick_off spin_up reply react comment
    approve subscribe follow join pay refund merge push deploy install place raise set 开 发 发送
    提交 上传 导入 注册 邀请 生成 发布 保存 下单 开通 分配 授权 发起 申请 写 传 登记 记 记下 录 填
    补 补上 报 报上去 领 约 约个 订 拉 拉进 加到 放进 画 做 办 搞 安排 留言 回复 充 充钱 提现
    取出来 提出来 请假 发给 发出去`,
  "search.other.update": `set save rename close reopen mark move enable disable turn_on turn_off
    activate deactivate pause resume suspend archive restore lock approve reject dismiss resolve
    reset replace configure increase decrease extend upgrade downgrade scale mute hide assign give
    grant cancel stop 设置 设为 配置为 保存 重命名 改名 关闭 标记 启用 禁用 停用 暂停 恢复 锁定
    解锁 审核 审批 同意 拒绝 驳回 重置 上架 下架 发货 分配 授权 取消 刷新 转移 转给 交给 确认 退回
    打回 送审 批 过了 不同意 否了 退给 停 停掉 关掉 结束 完工 做完 完成 解决 替我 接手 调到 锁住
    调高 调低 换成 标成 撤 撤了`,
  "search.other.delete": `cancel revoke stop end terminate clear clean clean_up purge prune wipe
    kick withdraw undo lift unsubscribe unfollow unassign disable turn_off 取消 撤销 撤回 清空
    清除 清理 注销 作废 踢 解除 不要 不想要 不要了 不再 撤 撤了 撤掉 清了 清掉 移出 踢出 踢掉`,
};
