import { connect, type ConnectFlags } from "../commands/connect/connect.js";

export type { ConnectFlags };

export async function run(host: string, flags: ConnectFlags): Promise<number> {
  connect(host, flags);
  return 0;
}
