import { net } from '../built-in-modules.ts';

/** The proxy that Go programs, kubectl among them, would take from the environment for this server. */
export function proxyFromEnvironment(server: URL, environment: NodeJS.ProcessEnv): string | undefined {
  const read = (name: string): string => environment[name] || environment[name.toLowerCase()] || '';
  const secure = server.protocol === 'https:';
  const proxy = read(secure ? 'HTTPS_PROXY' : 'HTTP_PROXY');
  if (!proxy) return undefined;
  const host = server.hostname.replace(/^\[|\]$/g, '');
  const port = server.port || (secure ? '443' : '80');
  const isLocal = host === 'localhost' || isInRange(host, '127.0.0.0', 8) || isInRange(host, '::1');
  const rules = read('NO_PROXY').toLowerCase().split(',');
  if (isLocal || rules.some((rule) => exempts(rule.trim(), host, port))) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

function exempts(rule: string, host: string, port: string): boolean {
  if (rule === '*') return true;
  const range = /^(.+)\/(\d+)$/.exec(rule);
  if (range) return isInRange(host, range[1]!, Number(range[2]));
  const [, name = rule, onlyPort = port] =
    /^\[(.+)\]:(\d+)$/.exec(rule) ?? /^([^:]+):(\d+)$/.exec(rule) ?? [];
  if (!name || onlyPort !== port) return false;
  if (net().isIP(host)) return isInRange(host, name);
  // A leading "." or "*." stands for subdomains only.
  const domain = name.replace(/^\*\./, '.');
  return domain.startsWith('.') ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

function isInRange(host: string, network: string, prefixLength?: number): boolean {
  const { BlockList, isIP } = net();
  const version = isIP(network);
  const [family, bits] = version === 6 ? (['ipv6', 128] as const) : (['ipv4', 32] as const);
  if (!version || isIP(host) !== version || (prefixLength ?? 0) > bits) return false;
  const range = new BlockList();
  range.addSubnet(network, prefixLength ?? bits, family);
  return range.check(host, family);
}
