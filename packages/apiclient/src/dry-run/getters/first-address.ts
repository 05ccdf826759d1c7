import { net, quote } from '@keelson/core/toolkit';

const FAMILIES = {
  4: { family: 'ipv4', bits: 32n, groupBits: 8n, radix: 10, separator: '.' },
  6: { family: 'ipv6', bits: 128n, groupBits: 16n, radix: 16, separator: ':' },
} as const;

/** The address that follows a subnet's network address, which the `kubernetes` Service gets. */
export function firstAddressOf(subnet: string): string {
  const [, address = '', prefix = ''] = /^([\da-f.:]+)\/(\d{1,3})$/i.exec(subnet) ?? [];
  const version = net().isIP(address);
  const { family, bits, groupBits, radix, separator } = FAMILIES[version === 6 ? 6 : 4];
  const hostBits = bits - BigInt(prefix);
  if (version === 0 || hostBits < 1n || (version === 6 && address.includes('.'))) {
    throw new TypeError(
      `serviceSubnet must be a subnet of two or more addresses, such as "10.96.0.0/12", but is ${quote(subnet)}.`,
    );
  }
  const groups = version === 6 ? expand(address) : address.split('.');
  const value = groups.reduce((sum, group) => (sum << groupBits) + BigInt(Number.parseInt(group, radix)), 0n);
  const first = ((value >> hostBits) << hostBits) + 1n;
  const text = groups
    .map((_, index) => BigInt.asUintN(Number(groupBits), first >> (bits - groupBits * BigInt(index + 1))))
    .map((group) => group.toString(radix))
    .join(separator);
  return new (net().SocketAddress)({ address: text, family }).address;
}

function expand(ipv6: string): string[] {
  const [head = [], tail = []] = ipv6.split('::').map((half) => half.split(':').filter(Boolean));
  return [...head, ...Array<string>(8 - head.length - tail.length).fill('0'), ...tail];
}
