/** Everyday words for what software has. See `thesaurus.ts` for the notation. */
export const SOFTWARE = `
my, me, i, mine, myself, 我, 我的, 自己, 本人 > authenticated user, current user, me, my, self, 当前, 个人
who am i, whoami, 我是谁 > authenticated user, current user, me, profile, 当前登录, 个人信息
who, 谁 > people, member, author, collaborator, contributor, participant, follower, watcher, subscriber, 用户
user, account, person, people, 用户, 账号, 帐号, 账户, 帐户, 人员
someone, somebody, anyone, colleague, teammate, coworker, friend, 某人, 同事 > user, member, collaborator, 用户
employee, staff, worker, 员工, 职工, 职员
employee, staff, admin, 员工, 职工, 管理员 > user, 用户
member, membership, participant, belong, 成员, 会员
admin, administrator, 管理员
owner, 所有者, 负责人
author, creator, writer, 作者
profile, personal info, 个人信息, 个人资料, 资料
avatar, profile picture, 头像
nickname, nick, display name, 昵称
organization, organisation, org, company, 组织, 机构, 公司, 企业, 单位
department, dept, division, 部门, 组织架构, 科室
team, group, 团队, 小组, 分组, 群组
position, job title, 岗位, 职位, 职务
tenant, workspace, 租户
role, 角色
permission, access, privilege, right, authorization, 权限
password, pwd, passwd, passphrase, 密码, 口令
token, api key, credential, access key, 令牌, 凭证
key, secret, 密钥, 秘钥
captcha, verification code, otp, 验证码
session, 会话
online, 在线
current, now, 当前, 现在, 目前
setting, config, configuration, preference, option, 配置, 设置, 选项
parameter, param, argument, 参数
variable, var, 变量
environment, env, 环境
dictionary, dict, 字典
menu, navigation, nav, 菜单, 导航
detail, info, information, 详情, 详细, 信息, 明细
status, state, progress, 状态, 进度
name, title, 名称, 名字, 标题, 姓名
description, desc, summary, 描述, 说明, 简介
type, kind, 类型, 种类
category, classification, 分类, 类目, 类别, 品类
tag, label, topic, 标签
immediately, right away, 立即, 马上, 立刻
latest, newest, most recent, last, recent, recently, lately, 最新, 最近
next, upcoming, 下一个
all, every, everything, 所有, 全部
bulk, batch, multiple, many, several, 批量, 多个
history, record, timeline, activity, 历史, 记录
log, audit trail, 日志
output, history, 记录 > log, 日志
operation, oper, 操作
event, activity, 事件, 动态
error, exception, failure, crash, 错误, 异常, 报错
fail, failed, broken, 失败
success, successful, succeed, pass, 成功
pending, open, waiting, outstanding, 待处理, 待办
alert, alarm, warning, 告警, 警告, 预警
notification, notice, reminder, inbox, 通知, 提醒
announcement, notice, bulletin, 公告
message, msg, chat, 消息, 聊天, 私信
sms, text message, 短信
email, mail, e mail, 邮件, 邮箱
phone, mobile, telephone, tel, 手机, 手机号, 电话
comment, note, remark, 评论, 备注, 留言
conversation, thread, discussion, 对话, 讨论
channel, room, 频道, 渠道
article, blog, 文章, 帖子
file, document, doc, attachment, 文件, 文档, 附件
folder, directory, dir, 文件夹, 目录
content, body, text, 内容, 正文
image, picture, photo, img, pic, 图片, 照片, 图像
picture, photo, 图片, 照片, 视频 > file, 文件
thumbnail, cover, poster, 封面, 缩略图
video, 视频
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
spreadsheet, excel, xlsx, csv, 表格
report, 报表, 报告
template, 模板, 模版
zip, tar, archive, 压缩包
link, url, uri, 链接, 网址
address, location, 地址, 位置
region, area, district, 地区, 区域
date, time, 日期, 时间
deadline, due, expiry, expire, 截止, 到期, 过期
calendar, 日历, 日程
language, locale, lang, 语言
task, job, todo, 任务, 作业
workflow, pipeline, 工作流, 流程, 流水线
ci, build > workflow, pipeline, check, job
issue, ticket, bug, defect, problem, 工单, 问题, 缺陷
project, 项目
repository, repo, codebase, 仓库, 代码库
pull request, pr, merge request, mr, 合并请求 > pull request, merge request, pull
branch, 分支
branch, tag > ref, reference
reference, ref, 引用
commit, revision, changeset, 提交记录
code, source, source code, 代码, 源码
version, release, 版本
package, library, dependency, 依赖, 软件包
artifact, asset, binary, 制品
vulnerability, cve, advisory, security, 漏洞, 安全
webhook, hook, callback, 回调
plugin, extension, addon, integration, 插件, 扩展
application, app, 应用
server, host, machine, node, instance, 服务器, 主机, 节点, 实例
service, 服务
container, 容器
镜像 > image, mirror
network, 网络
device, equipment, 设备
database, db, 数据库
table, 数据表
field, column, attribute, attr, property, 字段, 属性
cache, 缓存
queue, 队列
backup, snapshot, 备份, 快照
disk, storage, volume, space, 磁盘, 存储
memory, ram, 内存
cpu, memory, 内存 > usage, stat, monitor, 监控
monitor, monitoring, 监控
health, healthy, alive, ping, heartbeat, 健康
quota, limit, rate limit, allowance, 配额, 限额, 额度, 限流
traffic, visitor, visit, page view, 流量, 访问量, 访客
rule, policy, 规则, 策略
resource, 资源
home, homepage, 首页
private, public, 私有, 公开 > visibility
tree, hierarchy, 树形, 层级
`;
