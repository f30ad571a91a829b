import { ToolError } from "@rein/core";
import ipaddr from "ipaddr.js";

export type Resolver = (hostname: string) => Promise<string[]>;

export const systemResolver: Resolver = async (hostname) =>
  (await Bun.dns.lookup(hostname, { backend: "system" }))
    .toSorted((a, b) => a.family - b.family)
    .map(({ address }) => address);

/** Names that the public DNS cannot hold. Whoever approves one knows that it is not on the internet. */
const PRIVATE_NAME = /^[^.]+$|\.(localhost|local|internal|lan|home\.arpa)$/;
/** Where clouds serve a machine's credentials, besides the link-local range. */
const METADATA_ADDRESSES = new Set(["fd00:ec2::254", "fd20:ce::254", "100.100.100.200"]);

function bareHost(url: URL): string {
  return url.hostname.replace(/^\[|\]$|\.$/g, "");
}

export function hasPublicName(url: URL): boolean {
  const host = bareHost(url);
  return !ipaddr.isValid(host) && !PRIVATE_NAME.test(host);
}

/** Sees through the IPv6 forms that only wrap an IPv4 address. */
function unwrap(text: string): ipaddr.IPv4 | ipaddr.IPv6 {
  const address = ipaddr.process(text);
  return address.range() === "rfc6052" ? ipaddr.fromByteArray(address.toByteArray().slice(-4)) : address;
}

/** The addresses that `url` may be fetched from, or none if its name is unknown. Throws if any is out of bounds. */
export async function checkedAddresses(url: URL, resolve: Resolver): Promise<string[]> {
  const host = bareHost(url);
  const addresses = ipaddr.isValid(host) ? [host] : await resolve(url.hostname).catch(() => []);
  for (const text of addresses) {
    const address = unwrap(text);
    if (address.range() === "linkLocal" || METADATA_ADDRESSES.has(address.toString())) {
      throw new ToolError(`${host} is a link-local or cloud metadata address (${text}), which WebFetch never reaches.`);
    }
    if (address.range() !== "unicast" && hasPublicName(url)) {
      throw new ToolError(
        `${host} is a public name for the private address ${text}, so it was not fetched. Tell the user.`,
      );
    }
  }
  return addresses;
}
