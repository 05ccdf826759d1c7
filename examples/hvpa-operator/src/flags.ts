export interface Flags {
  enableDetailedMetrics: boolean;
  /** The command line in the words of `runOperator`. */
  args: string[];
}

const GO_FLAG = /^--?(metrics-bind-address|enable-detailed-metrics|leader-elect)(?:=(.*))?$/s;
const ADDRESS = /^(?:\[(.+)\]|([^:]*)):(\d+)$/;

/** Reads the three flags of Gardener's controller, in each spelling that Go accepts. Others pass through. */
export function readFlags(commandLine: readonly string[]): Flags {
  const given = new Map<string, string>();
  const args: string[] = [];
  const rest = [...commandLine];
  for (let arg; (arg = rest.shift()) !== undefined;) {
    const [, name, value] = GO_FLAG.exec(arg) ?? [];
    if (name) given.set(name, value ?? (name === 'metrics-bind-address' ? (rest.shift() ?? '') : 'true'));
    else args.push(arg);
  }
  const isOn = (name: string): boolean => readBoolean(name, given.get(name) ?? 'false');
  const hasOtherPort = args.some((arg) => /^(--port|--installed$|manifests$)/.test(arg));
  const address = given.get('metrics-bind-address') ?? (hasOtherPort ? '0' : ':9569');
  return {
    enableDetailedMetrics: isOn('enable-detailed-metrics'),
    args: [...listenArgs(address), ...(isOn('leader-elect') ? ['--installed'] : []), ...args],
  };
}

function readBoolean(name: string, value: string): boolean {
  if (/^(1|t|true)$/i.test(value)) return true;
  if (/^(0|f|false)$/i.test(value)) return false;
  throw new TypeError(`--${name} must be true or false, but is ${JSON.stringify(value)}.`);
}

function listenArgs(address: string): string[] {
  if (address === '0') return [];
  const [, ipv6, host, port] = ADDRESS.exec(address) ?? [];
  if (!port) {
    throw new TypeError(
      `--metrics-bind-address must be host:port, :port or 0 for none, but is ${JSON.stringify(address)}.`,
    );
  }
  return [`--host=${ipv6 || host || '0.0.0.0'}`, `--port=${port}`];
}
