import { lazy } from "../../../base/lazy.js";

/**
 * English for the Chinese words of a path. Commas part the entries, and each is an English term
 * followed by the words that mean it. A change here can rename a tool or alter its effect.
 */
const GLOSSARY = `
address 地址 位置, admin 管理员, advertisement 广告 轮播图, alert 告警 警告 预警, all 所有 全部,
announcement 公告, application 应用, approve 同意 批准 审批, archive 归档, array 数组,
article 文章 帖子, artifact 制品, ask 申请 请求, assign 分配 授权 指派 赋予, attach 绑定 关联 连接,
attendance 考勤 打卡 签到, author 作者, avatar 头像, backup 备份 快照, balance 余额 资金 钱包,
bank 银行, beneficiary 受益人, block 封禁 拉黑 屏蔽 黑名单, booking 预约 预订 挂号, boolean 布尔,
branch 分支, brand 品牌, bulk 批量 多个 这批, cache 缓存, calculate 计算 估算 测算,
calendar 日历 日程, cancel 取消 撤销 撤回 作废, captcha 验证码, card 银行卡, cart 购物车,
category 分类 类目 类别 品类, channel 频道 渠道, check 检查 校验 验证 核验 测试,
claim 理赔 索赔 赔付 报案, clause 条款, clear 清空 清除 清理, close 关闭, code 代码 源码,
comment 评论 备注 留言, commit 提交记录, compare 比较 对比 差异, confirm 确认, contact 联系人,
container 容器, content 内容 正文, contract 合同 协议, conversation 对话 讨论, convert 转换 渲染,
copy 复制 克隆, count 数量 多少 总数 计数, coupon 优惠券 折扣 代金券 优惠, coverage 保障 保额 待遇,
create 加 建 新 创建 新建 新增 添加 增加 建立 录入, currency 货币 币种, current 当前 现在 目前,
customer 客户 顾客 买家, database 数据库, date 日期 时间, deadline 截止 到期 过期,
delete 删 删除 移除 删掉 去掉 去除, department 部门 组织架构 科室, deploy 部署,
description 描述 说明 简介, detach 解绑 断开 解除, detail 详情 详细 信息 明细, device 设备,
diagnosis 诊断 疾病 病种, dictionary 字典, disable 禁用 停用, disk 磁盘 存储, dismiss 忽略,
dispute 争议 申诉 投诉, doctor 医生 医师, download 下载 导出, drug 药品 药物 药, email 邮件 邮箱,
employee 员工 职工 职员, enable 启用 开启 激活 开通, enum 枚举, environment 环境,
error 错误 异常 报错, event 事件 动态, expense 报销, fail 失败, fee 费用 金额, field 字段 属性,
file 文件 文档 附件, finish 完成 办结, folder 文件夹 目录, generate 生成,
get 查 看 查询 查看 获取 获得 取得 加载 读取 列出 看看 查查 浏览 分页, header 请求头, health 健康,
hide 隐藏, history 历史 记录, home 首页, hospital 医院 医疗机构, id card 身份证 证件,
image 图片 照片 图像, immediately 立即 马上 立刻, inpatient 住院, install 安装, insurance 保险 医保,
insured 被保险人 被保人 投保人 参保人, integer 整数 整型, invite 邀请, invoice 发票 账单,
issue 工单 问题 缺陷, join 加入, key 密钥 秘钥, language 语言, latest 最新 最近, lead 线索 商机,
leave 离开, level 等级 级别, like 点赞, link 链接 网址, list 列表, lock 锁定, log 日志,
login 登录 登陆 认证, logout 登出 退出登录 退出 注销, mark 标记, medical record 病历,
member 成员 会员, memory 内存, menu 菜单 导航, merge 合并, message 消息 聊天 私信, monitor 监控,
move 移动 转移 转让 转交 转给 交给 迁移, mute 静音 禁言, name 名称 名字 标题 姓名, network 网络,
next 下一个, nickname 昵称, notification 通知 提醒, online 在线, operation 操作, order 订单 单子,
organization 组织 机构 公司 企业 单位, outpatient 门诊, owner 所有者 负责人, package 依赖 软件包,
parameter 参数, password 密码 口令, patient 患者 病人, pause 暂停 挂起 冻结,
pay 支付 付款 缴费 扣款 收款, payout 提现, pending 待处理 待办, permission 权限,
phone 手机 手机号 电话, pin 置顶, plan 套餐 方案 计划, plugin 插件 扩展, point 积分,
policy 保单 保险单, position 岗位 职位 职务, premium 保费, prescription 处方, preview 预览 试算,
price 价格 单价 售价, print 打印, procurement 采购 进货, product 商品 产品 货品,
profile 个人信息 个人资料 资料, project 项目, promotion 促销 活动 营销, publish 发布 上架 上线,
queue 队列, quota 配额 限额 额度 限流, quote 报价, rating 评价 反馈, reason 原因, receipt 收据 小票,
recipient 收货人 收件人 收货, recommend 推荐, reconcile 对账, reference 引用, refresh 刷新 同步,
refund 退款 退钱 退费, region 地区 区域, register 注册 报名 开户, reject 拒绝 驳回 打回 退回 不通过,
renew 续保 续费 续期, reply 回复, report 报表 报告, repository 仓库 代码库, reset 重置,
resolve 解决, resource 资源, response 响应 返回, restart 重启, restore 还原, resume 恢复 继续 解冻,
retry 重试 重跑 重发, revert 回滚 冲正, review 审核 审查 复核 评审, role 角色, rule 规则 策略,
run 运行 执行 触发 跑, salary 工资 薪资, sale 销售, save 保存, scan 扫描, schedule 定时 调度,
search 搜索 查找 检索 搜 找, send 发送 推送 发, server 服务器 主机 节点 实例, service 服务,
session 会话, set 设置 设为, setting 配置 选项, settle 结算, share 分享 共享,
ship 发货 配送 物流 快递, shop 店铺 门店, sign 签名 签署, sms 短信, sort 排序 顺序,
spreadsheet 表格, star 收藏, start 启动 开始 发起, statistic 统计 指标 用量, status 状态 进度,
stock 库存 存货, stop 停止 终止 结束, string 字符串, submit 提交 上报 申报, subscribe 订阅 关注,
success 成功, surrender 退保, table 数据表, tag 标签, task 任务 作业, tax 税费 税率,
team 团队 小组 分组 群组, template 模板 模版, tenant 租户, thumbnail 封面 缩略图,
time off 请假 休假, token 令牌 凭证, top up 充值, traffic 流量 访问量 访客, transaction 交易 流水,
transfer 转账 汇款, tree 树形 层级, type 类型 种类, underwrite 核保 承保, unlock 解锁,
update 改 换 修改 更新 编辑 更改 变更 调整 更换 改成 改为, upgrade 升级, upload 上传 导入,
user 用户 账号 帐号 账户 帐户 人员, variable 变量, vendor 供应商 商家 商户 卖家, version 版本,
video 视频, visit 就诊 看病 就医, vote 投票, vulnerability 漏洞 安全, warehouse 库房, webhook 回调,
workflow 工作流 流程 流水线, zip 压缩包
`;

const CHINESE = /\p{Script=Han}+/gu;

const english = lazy(
  () =>
    new Map(
      GLOSSARY.split(",").flatMap((entry) => {
        const term = entry.replace(CHINESE, "").trim();
        return Array.from(entry.matchAll(CHINESE), ([word]) => [word, term] as const);
      }),
    ),
);

/** Translates each run of Chinese whose words are all known. Part of a run could mean the opposite. */
export function glossed(text: string): string {
  return text.replace(CHINESE, (run) => ` ${translate(run)?.join(" ") ?? run} `);
}

function translate(run: string): string[] | undefined {
  const words: string[] = [];
  for (let rest = run; rest !== "";) {
    let length = rest.length;
    while (length > 0 && !english().has(rest.slice(0, length))) length--;
    if (length === 0) return undefined;
    words.push(english().get(rest.slice(0, length)) ?? "");
    rest = rest.slice(length);
  }
  return words;
}
