// Words with one meaning. In `a, b, c` each stands for the others. In `a, b > c`, a query's a or b
// suggests c, and not the reverse. Search uses every word. Only those tagged `*` also translate a
// Chinese path, so adding or removing a tag can rename a tool or alter its effect.

/** What software does, what it has, and the words of trade, finance, insurance and care. */
export const MEANINGS = `
search*, find, look for, 搜索*, 查找*, 检索*, 搜*, 找*
search, find, look for, filter, 搜索, 查找, 检索, 搜, 找, 筛选 > list, query, page, 查询, 列表, 分页
list, 列表, 列出, 分页 > list, page, 列表, 分页
download*, export, 下载*, 导出*
upload*, import, 上传*, 导入*
upload, attach > push, attachment, asset
count*, how many, total, number of, 数量*, 多少*, 总数*, 计数*
statistic*, stat, metric, analytics, insight, usage, 统计*, 指标*, 用量*
check*, verify, validate, test, 检查*, 校验*, 验证*, 核验*, 测试*
compare*, diff, difference, comparison, 比较*, 对比*, 差异*
preview*, dry run, simulate, 预览*, 试算*
send*, deliver, dispatch, 发送*, 推送*, 发*
email, mail, notify, 通知 > send
submit*, file, report, raise, 提交*, 上报*, 申报*
register*, sign up, signup, enroll, 注册*, 报名*, 开户*
login*, log in, sign in, signin, logged in, signed in, log on, authenticate, auth, authentication, 登录*, 登陆*, 认证*
logout*, log out, sign out, signout, log off, 登出*, 退出登录*, 退出*, 注销*
invite*, invitation, 邀请*
generate*, gen, 生成*
publish*, release, go live, 发布*, 上架*, 上线*
unpublish, offline, 下架, 下线 > publish, status, 上下
save*, store, 保存*
set*, configure, 设置*, 设为*
assign*, allocate, alloc, grant, give, 分配*, 授权*, 指派*, 赋予*
attach*, connect, link, bind, associate, 绑定*, 关联*, 连接*
detach*, disconnect, unlink, unbind, 解绑*, 断开*, 解除*
start*, begin, launch, boot, spin up, 启动*, 开始*, 发起*
run*, execute, exec, trigger, kick off, invoke, dispatch, launch, 运行*, 执行*, 触发*, 跑*
retry*, rerun, re run, redo, try again, run again, resend, redeliver, 重试*, 重跑*, 重发*
restart*, reboot, 重启*
stop*, halt, shut down, shutdown, terminate, kill, end, 停止*, 终止*, 结束*
cancel*, abort, call off, void, revoke, withdraw, 取消*, 撤销*, 撤回*, 作废*
stop, end, terminate > cancel, 取消
cancel, 取消 > close, stop, 关闭
close*, closed, 关闭*
finish*, complete, done, finalize, 完成*, 办结*
resolve*, solve, fixed, 解决*
reopen, 重新打开 > open, state
pause*, suspend, freeze, hold, 暂停*, 挂起*, 冻结*
resume*, unpause, continue, unfreeze, 恢复*, 继续*, 解冻*
enable*, activate, turn on, switch on, 启用*, 开启*, 激活*, 开通*
disable*, deactivate, turn off, switch off, 禁用*, 停用*
enable, disable, activate, deactivate, pause, suspend, resume, close, archive, approve, reject, mark > status, state, active, 状态
启用, 禁用, 停用, 暂停, 恢复, 冻结, 上架, 审核, 同意, 拒绝, 驳回, 标记 > status, state, 状态
rename, 重命名, 改名 > name, title, 名称
move*, transfer, hand over, migrate, 移动*, 转移*, 转让*, 转交*, 转给*, 交给*, 迁移*
copy*, clone, duplicate, fork, 复制*, 克隆*
merge*, combine, 合并*
archive*, 归档*
restore*, recover, undelete, 恢复, 还原*
revert*, undo, roll back, rollback, reverse, 回滚*, 撤销, 冲正*
lock*, 锁定*
unlock*, 解锁*
approve*, accept, approval, 同意*, 批准*, 审批*
approve, reject, 同意, 批准, 驳回 > review, audit, 审核
review*, audit, 审核*, 审查*, 复核*, 评审*
reject*, decline, deny, refuse, 拒绝*, 驳回*, 打回*, 退回*, 不通过*
送审, 提审, 报批 > submit, 提交, 审批
confirm*, acknowledge, 确认*
dismiss*, ignore, 忽略*
mute*, silence, snooze, 静音*, 禁言*
block*, ban, blacklist, blocklist, 封禁*, 拉黑*, 屏蔽*, 黑名单*
kick, evict, expel > remove
clear*, clean, clean up, cleanup, purge, prune, wipe, flush, empty, 清空*, 清除*, 清理*
reset*, 重置*
forgot, forget, lost, 忘记, 找回 > reset, 重置
refresh*, reload, sync, synchronize, renew, 刷新*, 同步*
subscribe*, subscription, watch, follow, 订阅*, 关注*
star*, favorite, favourite, bookmark, 收藏*
like*, thumbs up, thumbs down, upvote, react, reaction, 点赞*
vote*, poll, 投票*
pin*, sticky, 置顶*
share*, 分享*, 共享*
join*, 加入*
leave*, quit, exit, 离开*, 退出
reply*, respond, answer, 回复*
ask*, request, apply, application, 申请*, 请求*
sort*, reorder, rank, position, 排序*, 顺序*
convert*, render, transform, 转换*, 渲染*
calculate*, compute, estimate, 计算*, 估算*, 测算*
schedule*, scheduled, cron, timer, recurring, 定时*, 调度*
deploy*, deployment, roll out, rollout, 部署*
install*, installation, 安装*
upgrade*, 升级*
scan*, 扫描*
mark*, flag, 标记*
recommend*, feature, suggest, 推荐*
hide*, hidden, visibility, 隐藏*
print*, 打印*
sign*, signature, 签名*, 签署*

my, me, i, mine, myself, 我, 我的, 自己, 本人 > authenticated user, current user, me, my, self, 当前, 个人
who am i, whoami, 我是谁 > authenticated user, current user, me, profile, 当前登录, 个人信息
who, 谁 > people, member, author, collaborator, contributor, participant, follower, watcher, subscriber, 用户
user*, account, person, people, 用户*, 账号*, 帐号*, 账户*, 帐户*, 人员*
someone, somebody, anyone, colleague, teammate, coworker, friend, 某人, 同事 > user, member, collaborator, 用户
employee*, staff, worker, 员工*, 职工*, 职员*
employee, staff, admin, 员工, 职工, 管理员 > user, 用户
member*, membership, participant, belong, 成员*, 会员*
admin*, administrator, 管理员*
owner*, 所有者*, 负责人*
author*, creator, writer, 作者*
profile*, personal info, 个人信息*, 个人资料*, 资料*
avatar*, profile picture, 头像*
nickname*, nick, display name, 昵称*
organization*, organisation, org, company, 组织*, 机构*, 公司*, 企业*, 单位*
department*, dept, division, 部门*, 组织架构*, 科室*
team*, group, 团队*, 小组*, 分组*, 群组*
position*, job title, 岗位*, 职位*, 职务*
tenant*, workspace, 租户*
role*, 角色*
permission*, access, privilege, right, authorization, 权限*
password*, pwd, passwd, passphrase, 密码*, 口令*
token*, api key, credential, access key, 令牌*, 凭证*
key*, secret, 密钥*, 秘钥*
captcha*, verification code, otp, 验证码*
session*, 会话*
online*, 在线*
current*, now, 当前*, 现在*, 目前*
setting*, config, configuration, preference, option, 配置*, 设置, 选项*
parameter*, param, argument, 参数*
variable*, var, 变量*
environment*, env, 环境*
dictionary*, dict, 字典*
menu*, navigation, nav, 菜单*, 导航*
detail*, info, information, 详情*, 详细*, 信息*, 明细*
status*, state, progress, 状态*, 进度*
name*, title, 名称*, 名字*, 标题*, 姓名*
description*, desc, summary, 描述*, 说明*, 简介*
type*, kind, 类型*, 种类*
category*, classification, 分类*, 类目*, 类别*, 品类*
tag*, label, topic, 标签*
immediately*, right away, 立即*, 马上*, 立刻*
latest*, newest, most recent, last, recent, recently, lately, 最新*, 最近*
next*, upcoming, 下一个*
all*, every, everything, 所有*, 全部*
bulk*, batch, multiple, many, several, 批量*, 多个*
history*, record, timeline, activity, 历史*, 记录*
log*, audit trail, 日志*
output, history, 记录 > log, 日志
operation*, oper, 操作*
event*, activity, 事件*, 动态*
error*, exception, failure, crash, 错误*, 异常*, 报错*
fail*, failed, broken, 失败*
success*, successful, succeed, pass, 成功*
pending*, open, waiting, outstanding, 待处理*, 待办*
alert*, alarm, warning, 告警*, 警告*, 预警*
notification*, notice, reminder, inbox, 通知*, 提醒*
announcement*, notice, bulletin, 公告*
message*, msg, chat, 消息*, 聊天*, 私信*
sms*, text message, 短信*
email*, mail, e mail, 邮件*, 邮箱*
phone*, mobile, telephone, tel, 手机*, 手机号*, 电话*
comment*, note, remark, 评论*, 备注*, 留言*
conversation*, thread, discussion, 对话*, 讨论*
channel*, room, 频道*, 渠道*
article*, blog, 文章*, 帖子*
file*, document, doc, attachment, 文件*, 文档*, 附件*
folder*, directory, dir, 文件夹*, 目录*
content*, body, text, 内容*, 正文*
image*, picture, photo, img, pic, 图片*, 照片*, 图像*
picture, photo, 图片, 照片, 视频 > file, 文件
thumbnail*, cover, poster, 封面*, 缩略图*
video*, 视频*
song, track, 歌曲
artist, singer, band, musician, 歌手
movie, film, 电影
tv, television, tv show, series, 电视剧
actor, actress, cast, crew, director, credit, 演员
actor, actress, director, author > person, people
genre > category
similar, related, alike, recommendation, 相似
popular, trending, hot, 热门
best, top, highest > rated, popular, rank
spreadsheet*, excel, xlsx, csv, 表格*
report*, 报表*, 报告*
template*, 模板*, 模版*
zip*, tar, archive, 压缩包*
link*, url, uri, 链接*, 网址*
address*, location, 地址*, 位置*
region*, area, district, 地区*, 区域*
date*, time, 日期*, 时间*
deadline*, due, expiry, expire, 截止*, 到期*, 过期*
calendar*, 日历*, 日程*
language*, locale, lang, 语言*
task*, job, todo, 任务*, 作业*
workflow*, pipeline, 工作流*, 流程*, 流水线*
ci, build > workflow, pipeline, check, job
issue*, ticket, bug, defect, problem, 工单*, 问题*, 缺陷*
project*, 项目*
repository*, repo, codebase, 仓库*, 代码库*
pull request, pr, merge request, mr, 合并请求 > pull request, merge request, pull
branch*, 分支*
branch, tag > ref, reference
reference*, ref, 引用*
commit*, revision, changeset, 提交记录*
code*, source, source code, 代码*, 源码*
version*, release, 版本*
package*, library, dependency, 依赖*, 软件包*
artifact*, asset, binary, 制品*
vulnerability*, cve, advisory, security, 漏洞*, 安全*
webhook*, hook, callback, 回调*
plugin*, extension, addon, integration, 插件*, 扩展*
application*, app, 应用*
server*, host, machine, node, instance, 服务器*, 主机*, 节点*, 实例*
service*, 服务*
container*, 容器*
镜像 > image, mirror
network*, 网络*
device*, equipment, 设备*
database*, db, 数据库*
table*, 数据表*
field*, column, attribute, attr, property, 字段*, 属性*
cache*, 缓存*
queue*, 队列*
backup*, snapshot, 备份*, 快照*
disk*, storage, volume, space, 磁盘*, 存储*
memory*, ram, 内存*
cpu, memory, 内存 > usage, stat, monitor, 监控
monitor*, monitoring, 监控*
health*, healthy, alive, ping, heartbeat, 健康*
quota*, limit, rate limit, allowance, 配额*, 限额*, 额度*, 限流*
traffic*, visitor, visit, page view, 流量*, 访问量*, 访客*
rule*, policy, 规则*, 策略*
resource*, 资源*
home*, homepage, 首页*
private, public, 私有, 公开 > visibility
tree*, hierarchy, 树形*, 层级*

customer*, client, buyer, shopper, 客户*, 顾客*, 买家*
vendor*, supplier, merchant, seller, 供应商*, 商家*, 商户*, 卖家*
contact*, 联系人*
lead*, prospect, opportunity, 线索*, 商机*
contract*, agreement, 合同*, 协议*
order*, purchase, 订单*, 单子*
buy, 下单, 购买, 订购 > order, purchase, checkout, 订单
procurement*, purchase, 采购*, 进货*
sale*, 销售*
product*, goods, merchandise, spu, 商品*, 产品*, 货品*
brand*, 品牌*
stock*, inventory, 库存*, 存货*
warehouse*, 仓库, 库房*
shop*, store, 店铺*, 门店*
cart*, basket, 购物车*
price*, pricing, cost, 价格*, 单价*, 售价*
fee*, cost, amount, 费用*, 金额*
postage, freight, shipping fee, 运费, 邮费 > fee, 费用
coupon*, voucher, discount, promo code, 优惠券*, 折扣*, 代金券*, 优惠*
promotion*, promo, campaign, 促销*, 活动*, 营销*
flash sale, seckill, 秒杀, 限时购, 抢购 > flash, seckill, 秒杀, 限时购
advertisement*, advertise, ad, banner, 广告*, 轮播图*
ship*, shipment, shipping, delivery, deliver, fulfill, 发货*, 配送*, 物流*, 快递*
track, tracking, 物流, 快递 > track, express, 轨迹
recipient*, receiver, consignee, 收货人*, 收件人*, 收货*
退货, 退换, 售后 > return, refund
refund*, money back, reimburse, 退款*, 退钱*, 退费*
pay*, payment, charge, 支付*, 付款*, 缴费*, 扣款*, 收款*
invoice*, bill, billing, 发票*, 账单*
receipt*, 收据*, 小票*
balance*, fund, money, wallet, 余额*, 资金*, 钱包*
payout*, withdraw, withdrawal, cash out, 提现*
top up*, topup, recharge, deposit, 充值*
transfer*, remit, wire, 转账*, 汇款*
transaction*, trade, 交易*, 流水*
settle*, settlement, 结算*
reconcile*, reconciliation, 对账*
dispute*, chargeback, appeal, complaint, 争议*, 申诉*, 投诉*
card*, credit card, payment method, 银行卡*
bank*, 银行*
currency*, 货币*, 币种*
tax*, vat, 税费*, 税率*
quote*, quotation, 报价*
plan*, tier, 套餐*, 方案*, 计划*
point*, reward, 积分*
level*, grade, 等级*, 级别*
rating*, review, feedback, 评价*, 反馈*
reason*, cause, 原因*
booking*, reservation, appointment, reserve, 预约*, 预订*, 挂号*
salary*, payroll, wage, 工资*, 薪资*
time off*, vacation, absence, 请假*, 休假*
attendance*, clock in, 考勤*, 打卡*, 签到*
expense*, reimbursement, 报销*
policy*, 保单*, 保险单*
insurance*, 保险*, 医保*
claim*, 理赔*, 索赔*, 赔付*, 报案*, 报销
premium*, 保费*
coverage*, covered, benefit, 保障*, 保额*, 待遇*
insured*, policyholder, 被保险人*, 被保人*, 投保人*, 参保人*
beneficiary*, 受益人*
underwrite*, underwriting, 核保*, 承保*
renew*, renewal, 续保*, 续费*, 续期*
surrender*, 退保*
clause*, term, 条款*
id card*, identity, 身份证*, 证件*
patient*, 患者*, 病人*
doctor*, physician, practitioner, 医生*, 医师*
hospital*, clinic, 医院*, 医疗机构*
drug*, medicine, medication, 药品*, 药物*, 药*
prescription*, 处方*
diagnosis*, disease, illness, 诊断*, 疾病*, 病种*
visit*, encounter, 就诊*, 看病*, 就医*
outpatient*, 门诊*
inpatient*, admission, hospitalization, 住院*
medical record*, 病历*
`;

/** These translate paths, and search does not take them for synonyms. */
export const PATH_MEANINGS = `
array*, 数组*
boolean*, 布尔*
bulk*, 这批*
create*, 加*, 建*, 新*, 创建*, 新建*, 新增*, 添加*, 增加*, 建立*, 录入*
delete*, 删*, 删除*, 移除*, 删掉*, 去掉*, 去除*
enum*, 枚举*
get*, 查*, 看*, 查询*, 查看*, 获取*, 获得*, 取得*, 加载*, 读取*, 列出*, 看看*, 查查*, 浏览*, 分页*
header*, 请求头*
integer*, 整数*, 整型*
list*, 列表*
response*, 响应*, 返回*
string*, 字符串*
update*, 改*, 换*, 修改*, 更新*, 编辑*, 更改*, 变更*, 调整*, 更换*, 改成*, 改为*
`;
