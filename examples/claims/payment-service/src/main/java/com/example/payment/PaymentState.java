package com.example.payment;

public enum PaymentState {
  SCHEDULED(1, "待支付"),
  PAID(2, "已支付"),
  RETURNED(3, "已退回");

  public final int code;
  public final String label;

  PaymentState(int code, String label) {
    this.code = code;
    this.label = label;
  }
}
