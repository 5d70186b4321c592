import { request } from "undici";
import { nextItem } from "../setup/mock.js";

/** The floor for a call: the same request to the mock, with no server in between. */
export async function getItemDirectly(mockUrl: string): Promise<void> {
  const { id, proof } = nextItem();
  const { body } = await request(`${mockUrl}/pet/${id}`);
  const { name } = (await body.json()) as { name: string };
  if (name !== proof) throw new Error(`The mock gave "${name}", not "${proof}".`);
}
