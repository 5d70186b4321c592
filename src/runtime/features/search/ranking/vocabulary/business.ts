/** Everyday words of trade, finance, insurance and care. See `thesaurus.ts` for the notation. */
export const BUSINESS = `
customer, client, buyer, shopper, 客户, 顾客, 买家
vendor, supplier, merchant, seller, 供应商, 商家, 商户, 卖家
contact, 联系人
lead, prospect, opportunity, 线索, 商机
contract, agreement, 合同, 协议
order, purchase, 订单, 单子
buy, 下单, 购买, 订购 > order, purchase, checkout, 订单
procurement, purchase, 采购, 进货
sale, 销售
product, goods, merchandise, spu, 商品, 产品, 货品
brand, 品牌
stock, inventory, 库存, 存货
warehouse, 仓库, 库房
shop, store, 店铺, 门店
cart, basket, 购物车
price, pricing, cost, 价格, 单价, 售价
fee, cost, amount, 费用, 金额
postage, freight, shipping fee, 运费, 邮费 > fee, 费用
coupon, voucher, discount, promo code, 优惠券, 折扣, 代金券, 优惠
promotion, promo, campaign, 促销, 活动, 营销
flash sale, seckill, 秒杀, 限时购, 抢购 > flash, seckill, 秒杀, 限时购
advertisement, advertise, ad, banner, 广告, 轮播图
ship, shipment, shipping, delivery, deliver, fulfill, 发货, 配送, 物流, 快递
track, tracking, 物流, 快递 > track, express, 轨迹
recipient, receiver, consignee, 收货人, 收件人, 收货
退货, 退换, 售后 > return, refund
refund, money back, reimburse, 退款, 退钱, 退费
pay, payment, charge, 支付, 付款, 缴费, 扣款, 收款
invoice, bill, billing, 发票, 账单
receipt, 收据, 小票
balance, fund, money, wallet, 余额, 资金, 钱包
payout, withdraw, withdrawal, cash out, 提现
top up, topup, recharge, deposit, 充值
transfer, remit, wire, 转账, 汇款
transaction, trade, 交易, 流水
settle, settlement, 结算
reconcile, reconciliation, 对账
dispute, chargeback, appeal, complaint, 争议, 申诉, 投诉
card, credit card, payment method, 银行卡
bank, 银行
currency, 货币, 币种
tax, vat, 税费, 税率
quote, quotation, 报价
plan, tier, 套餐, 方案, 计划
point, reward, 积分
level, grade, 等级, 级别
rating, review, feedback, 评价, 反馈
reason, cause, 原因
booking, reservation, appointment, reserve, 预约, 预订, 挂号
salary, payroll, wage, 工资, 薪资
time off, vacation, absence, 请假, 休假
attendance, clock in, 考勤, 打卡, 签到
expense, reimbursement, 报销
policy, 保单, 保险单
insurance, 保险, 医保
claim, 理赔, 索赔, 赔付, 报案, 报销
premium, 保费
coverage, covered, benefit, 保障, 保额, 待遇
insured, policyholder, 被保险人, 被保人, 投保人, 参保人
beneficiary, 受益人
underwrite, underwriting, 核保, 承保
renew, renewal, 续保, 续费, 续期
surrender, 退保
clause, term, 条款
id card, identity, 身份证, 证件
patient, 患者, 病人
doctor, physician, practitioner, 医生, 医师
hospital, clinic, 医院, 医疗机构
drug, medicine, medication, 药品, 药物, 药
prescription, 处方
diagnosis, disease, illness, 诊断, 疾病, 病种
visit, encounter, 就诊, 看病, 就医
outpatient, 门诊
inpatient, admission, hospitalization, 住院
medical record, 病历
`;
