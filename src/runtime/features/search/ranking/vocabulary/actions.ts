/** Everyday words for what software does. See `thesaurus.ts` for the notation. */
export const ACTIONS = `
search, find, look for, 搜索, 查找, 检索, 搜, 找
search, find, look for, filter, 搜索, 查找, 检索, 搜, 找, 筛选 > list, query, page, 查询, 列表, 分页
list, 列表, 列出, 分页 > list, page, 列表, 分页
download, export, 下载, 导出
upload, import, 上传, 导入
upload, attach > push, attachment, asset
count, how many, total, number of, 数量, 多少, 总数, 计数
statistic, stat, metric, analytics, insight, usage, 统计, 指标, 用量
check, verify, validate, test, 检查, 校验, 验证, 核验, 测试
compare, diff, difference, comparison, 比较, 对比, 差异
preview, dry run, simulate, 预览, 试算
send, deliver, dispatch, 发送, 推送, 发
email, mail, notify, 通知 > send
submit, file, report, raise, 提交, 上报, 申报
register, sign up, signup, enroll, 注册, 报名, 开户
login, log in, sign in, signin, logged in, signed in, log on, authenticate, auth, authentication, 登录, 登陆, 认证
logout, log out, sign out, signout, log off, 登出, 退出登录, 退出, 注销
invite, invitation, 邀请
generate, gen, 生成
publish, release, go live, 发布, 上架, 上线
unpublish, offline, 下架, 下线 > publish, status, 上下
save, store, 保存
set, configure, 设置, 设为
assign, allocate, alloc, grant, give, 分配, 授权, 指派, 赋予
attach, connect, link, bind, associate, 绑定, 关联, 连接
detach, disconnect, unlink, unbind, 解绑, 断开, 解除
start, begin, launch, boot, spin up, 启动, 开始, 发起
run, execute, exec, trigger, kick off, invoke, dispatch, launch, 运行, 执行, 触发, 跑
retry, rerun, re run, redo, try again, run again, resend, redeliver, 重试, 重跑, 重发
restart, reboot, 重启
stop, halt, shut down, shutdown, terminate, kill, end, 停止, 终止, 结束
cancel, abort, call off, void, revoke, withdraw, 取消, 撤销, 撤回, 作废
stop, end, terminate > cancel, 取消
cancel, 取消 > close, stop, 关闭
close, closed, 关闭
finish, complete, done, finalize, 完成, 办结
resolve, solve, fixed, 解决
reopen, 重新打开 > open, state
pause, suspend, freeze, hold, 暂停, 挂起, 冻结
resume, unpause, continue, unfreeze, 恢复, 继续, 解冻
enable, activate, turn on, switch on, 启用, 开启, 激活, 开通
disable, deactivate, turn off, switch off, 禁用, 停用
enable, disable, activate, deactivate, pause, suspend, resume, close, archive, approve, reject, mark > status, state, active, 状态
启用, 禁用, 停用, 暂停, 恢复, 冻结, 上架, 审核, 同意, 拒绝, 驳回, 标记 > status, state, 状态
rename, 重命名, 改名 > name, title, 名称
move, transfer, hand over, migrate, 移动, 转移, 转让, 转交, 转给, 交给, 迁移
copy, clone, duplicate, fork, 复制, 克隆
merge, combine, 合并
archive, 归档
restore, recover, undelete, 恢复, 还原
revert, undo, roll back, rollback, reverse, 回滚, 撤销, 冲正
lock, 锁定
unlock, 解锁
approve, accept, approval, 同意, 批准, 审批
approve, reject, 同意, 批准, 驳回 > review, audit, 审核
review, audit, 审核, 审查, 复核, 评审
reject, decline, deny, refuse, 拒绝, 驳回, 打回, 退回, 不通过
送审, 提审, 报批 > submit, 提交, 审批
confirm, acknowledge, 确认
dismiss, ignore, 忽略
mute, silence, snooze, 静音, 禁言
block, ban, blacklist, blocklist, 封禁, 拉黑, 屏蔽, 黑名单
kick, evict, expel > remove
clear, clean, clean up, cleanup, purge, prune, wipe, flush, empty, 清空, 清除, 清理
reset, 重置
forgot, forget, lost, 忘记, 找回 > reset, 重置
refresh, reload, sync, synchronize, renew, 刷新, 同步
subscribe, subscription, watch, follow, 订阅, 关注
star, favorite, favourite, bookmark, 收藏
like, thumbs up, thumbs down, upvote, react, reaction, 点赞
vote, poll, 投票
pin, sticky, 置顶
share, 分享, 共享
join, 加入
leave, quit, exit, 离开, 退出
reply, respond, answer, 回复
ask, request, apply, application, 申请, 请求
sort, reorder, rank, position, 排序, 顺序
convert, render, transform, 转换, 渲染
calculate, compute, estimate, 计算, 估算, 测算
schedule, scheduled, cron, timer, recurring, 定时, 调度
deploy, deployment, roll out, rollout, 部署
install, installation, 安装
upgrade, 升级
scan, 扫描
mark, flag, 标记
recommend, feature, suggest, 推荐
hide, hidden, visibility, 隐藏
print, 打印
sign, signature, 签名, 签署
`;
