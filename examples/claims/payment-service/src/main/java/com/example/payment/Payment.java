package com.example.payment;

/**
 * One transfer for a claim.
 *
 * @param cents The amount, in fen.
 * @param state A code of PaymentState.
 * @param dueOn The day of the transfer, as yyyy-MM-dd.
 */
public record Payment(String claimId, long cents, int state, String accountNo, String dueOn) {}
