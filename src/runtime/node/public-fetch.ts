// Fetches an address that a stranger chose, such as a client's metadata, without reaching inside the network.
import dns from "node:dns";
import https from "node:https";
import { BlockList, isIP, type LookupFunction } from "node:net";
import { Readable } from "node:stream";
import type { FetchPublic } from "../features/sign-in/host.js";
import { withoutBrackets } from "../http/origin.js";

function rangesOf(family: "ipv4" | "ipv6", ranges: string): BlockList {
  const list = new BlockList();
  for (const [address = "", bits] of ranges.split(/\s+/).map((range) => range.split("/")))
    list.addSubnet(address, Number(bits), family);
  return list;
}

/** IANA's special-purpose ranges, and the address at which Azure's hosts answer their guests. */
const SPECIAL_V4 = rangesOf(
  "ipv4",
  `0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 168.63.129.16/32 169.254.0.0/16 172.16.0.0/12
   192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24
   203.0.113.0/24 224.0.0.0/3`,
);
const GLOBAL_V6 = rangesOf("ipv6", "2000::/3");
/** Some of these hold an IPv4 address, which could be any. */
const SPECIAL_V6 = rangesOf("ipv6", "2001::/23 2001:db8::/32 2002::/16 3fff::/20");

function isPublicAddress(address: string): boolean {
  if (isIP(address) === 4) return !SPECIAL_V4.check(address, "ipv4");
  return GLOBAL_V6.check(address, "ipv6") && !SPECIAL_V6.check(address, "ipv6");
}

const notPublic = (host: string): Error => new Error(`${host} is not at a public address.`);

/** The socket connects to the addresses that were checked, so a name cannot change in between. */
export function publicLookup(resolve: LookupFunction): LookupFunction {
  return (host, options, callback) =>
    resolve(host, { ...options, all: true }, (error, found) => {
      const all = Array.isArray(found) ? found : [];
      const [first] = all;
      if (error || !first || !all.every(({ address }) => isPublicAddress(address)))
        callback(error ?? notPublic(host), []);
      else if (options.all) callback(null, all);
      else callback(null, first.address, first.family);
    });
}

/** Only GET over https. A redirect is given as it is, and so fails. */
export function createPublicFetch(resolve = dns.lookup as LookupFunction): FetchPublic {
  return (url, { headers, signal }) =>
    new Promise((done, fail) => {
      const host = withoutBrackets(new URL(url).hostname);
      // An address in the URL is never looked up.
      if (isIP(host) !== 0 && !isPublicAddress(host)) throw notPublic(host);
      const options = {
        headers: Object.fromEntries(new Headers(headers)),
        signal: signal ?? undefined,
        lookup: publicLookup(resolve),
        agent: false,
      };
      https
        .get(url, options, (reply) => {
          const { statusCode: status = 0 } = reply;
          if (status === 200) return done(new Response(Readable.toWeb(reply) as ReadableStream));
          reply.destroy();
          done(new Response(null, { status: status >= 300 && status < 600 ? status : 502 }));
        })
        .on("error", fail);
    });
}
