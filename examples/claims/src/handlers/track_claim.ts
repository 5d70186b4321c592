import type { Handler } from "../generated/handlers/track_claim.js";

const STATES: Record<number, string> = { 1: "scheduled", 2: "paid", 3: "returned" };

const handler: Handler = async ({ id }, { api }) => {
  // The payment service's key opens every payment, so the claims service must first accept the caller.
  const { status, amount } = await api["GET /claims/{id}"]({ id });
  const transfers = await api["payment GET /payments"]({ claimId: id });
  const payments = transfers.map(({ cents, state = 0, accountNo, dueOn }) => ({
    amount: Number(cents) / 100,
    state: STATES[state] ?? `unknown (${state})`,
    accountNo,
    dueOn,
  }));
  const paid = transfers.filter(({ state = 0 }) => STATES[state] === "paid");
  const cents = paid.reduce((sum, each) => sum + Number(each.cents), 0);
  return { status, claimed: amount, paid: cents / 100, payments };
};

export default handler;
