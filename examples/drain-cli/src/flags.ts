import { parseArgs } from 'node:util';
import { getControllerOf, quote } from '@keelson/core';
import {
  type DrainOptions,
  makePodDeleteStatusOkay,
  makePodDeleteStatusWithError,
  type PodFilter,
  podSelectorFilter,
} from '@keelson/drain';

export const USAGE = `Usage: drain NODE... [flags]
       drain --selector LABELS [flags]

As in kubectl drain:
  -l, --selector LABELS               Drain the nodes with these labels
      --pod-selector LABELS           Evict only the pods with these labels
      --ignore-daemonsets             Leave DaemonSet pods instead of refusing
      --delete-emptydir-data          Evict pods with emptyDir volumes; their data is lost
      --force                         Evict pods that nothing will recreate
      --grace-period SECONDS          Default: each pod's own
      --timeout DURATION              Per node, such as 90s or 5m. Default: none
      --skip-wait-for-delete-timeout SECONDS
                                      Stop waiting for pods that terminate longer than this
      --disable-eviction              Delete pods, bypassing their budgets
      --dry-run=client|server         The same as --plan
      --chunk-size N                  Accepted and ignored
      --kubeconfig FILE, --context NAME

Beyond kubectl:
      --plan                          Say what would happen, and change nothing
      --surge                         Start each replacement before evicting its pod
      --max-unavailable N|N%          Nodes drained at once. Default 1
      --delete-after DURATION         Bypass budgets this long after the first start
      --abandon-unreachable           Do not wait for the pods of an unreachable node
      --rollback                      Uncordon again on failure or Ctrl-C
  -o, --output text|json

Exit codes: 0 done, 1 failed, 2 bad usage, 3 blocked, 130 interrupted.
`;

export interface Command {
  nodes: string[];
  selector: string | undefined;
  kubeconfig: string | undefined;
  context: string | undefined;
  help: boolean;
  plan: boolean;
  json: boolean;
  maxUnavailable: number | string;
  options: DrainOptions;
}

const text = { type: 'string' } as const;
const on = { type: 'boolean' } as const;
const FLAGS = {
  selector: { ...text, short: 'l' },
  'pod-selector': text,
  'ignore-daemonsets': on,
  'delete-emptydir-data': on,
  force: on,
  'grace-period': text,
  timeout: text,
  'skip-wait-for-delete-timeout': text,
  'disable-eviction': on,
  'dry-run': text,
  'chunk-size': text,
  kubeconfig: text,
  context: text,
  plan: on,
  surge: on,
  'max-unavailable': text,
  'delete-after': text,
  'abandon-unreachable': on,
  rollback: on,
  output: { ...text, short: 'o' },
  help: { ...on, short: 'h' },
} as const;
const MS_PER_UNIT: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** Throws an error that names the flag. */
export function parseCommand(args: string[]): Command {
  const { values: flags, positionals } = parseArgs({
    args: respell(args),
    options: FLAGS,
    allowPositionals: true,
    allowNegative: true,
  });
  const {
    selector,
    kubeconfig,
    context,
    help = false,
    'max-unavailable': limit = '1',
    'pod-selector': podSelector,
  } = flags;
  // An unset shell variable must not select every node.
  if (selector?.trim() === '') throw new Error('--selector is empty.');
  if (!help && positionals.length > 0 === (selector !== undefined))
    throw new Error('Name the nodes, or give --selector, but not both.');
  if (!/^([1-9]\d*|(100|\d?\d)%)$/.test(limit))
    throw new Error(`--max-unavailable must be like 2 or 25%, but is ${quote(limit)}.`);
  const ownFilters = [
    ...(podSelector === undefined ? [] : [podSelectorFilter(podSelector)]),
    ...(flags['ignore-daemonsets'] ? [] : [refuseDaemonSets]),
  ];
  return {
    nodes: positionals.map((name) => name.replace(/^(nodes?|no)\//, '')),
    selector,
    kubeconfig,
    context,
    help,
    plan:
      oneOf('--dry-run', flags['dry-run'], ['none', 'client', 'server']) !== 'none' || flags.plan === true,
    json: oneOf('--output', flags.output, ['text', 'json']) === 'json',
    maxUnavailable: limit.endsWith('%') ? limit : Number(limit),
    options: {
      force: flags.force,
      deleteEmptyDirData: flags['delete-emptydir-data'],
      gracePeriodSeconds: integer('--grace-period', flags['grace-period']),
      // For kubectl, 0 means no timeout.
      timeoutMs: duration('--timeout', flags.timeout) || undefined,
      skipWaitForDeleteTimeoutSeconds: Math.max(
        0,
        integer('--skip-wait-for-delete-timeout', flags['skip-wait-for-delete-timeout']) ?? 0,
      ),
      deleteAfterMs: flags['disable-eviction'] ? 0 : duration('--delete-after', flags['delete-after']),
      unreachable: flags['abandon-unreachable'] ? 'abandon' : 'wait',
      surge: flags.surge,
      rollback: flags.rollback,
      filters: (defaults) => [...ownFilters, ...defaults],
    },
  };
}

/** kubectl also takes `--force=false`, `-o=json`, `--grace-period -1` and a bare `--dry-run`. */
function respell(args: string[]): string[] {
  const switches = Object.entries(FLAGS).flatMap(([name, { type }]) => (type === 'boolean' ? name : []));
  return args.flatMap((arg, index) => {
    const [, name = '', value] = /^--([\w-]+)=(true|false)$/.exec(arg) ?? [];
    if (switches.includes(name)) return value === 'true' ? `--${name}` : `--no-${name}`;
    if (/^-[lo]=/.test(arg)) return [arg.slice(0, 2), arg.slice(3)];
    if (args[index - 1] === '--grace-period') return `--grace-period=${arg}`;
    if (arg === '--grace-period' && index + 1 < args.length) return [];
    return arg === '--dry-run' ? '--plan' : arg;
  });
}

const refuseDaemonSets: PodFilter = (pod) =>
  getControllerOf(pod)?.kind === 'DaemonSet' && !['Succeeded', 'Failed'].includes(pod.status?.phase ?? '')
    ? makePodDeleteStatusWithError('a DaemonSet manages it (allow with --ignore-daemonsets)')
    : makePodDeleteStatusOkay();

function oneOf(flag: string, value: string | undefined, choices: string[]): string | undefined {
  if (value === undefined || choices.includes(value)) return value ?? choices[0];
  throw new Error(`${flag} must be one of ${choices.join(', ')}, but is ${quote(value)}.`);
}

function integer(flag: string, value: string | undefined): number | undefined {
  if (value === undefined) return undefined;
  if (!/^-?\d{1,9}$/.test(value))
    throw new Error(`${flag} must be a whole number of seconds, but is ${quote(value)}.`);
  return Number(value);
}

function duration(flag: string, value: string | undefined): number | undefined {
  if (value === undefined) return undefined;
  if (!/^(0|(\d+(\.\d+)?(ms|s|m|h))+)$/.test(value))
    throw new Error(`${flag} must be like 90s or 1h30m, but is ${quote(value)}.`);
  const parts = [...value.matchAll(/([\d.]+)([a-z]+)/g)];
  return parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (MS_PER_UNIT[unit] ?? 0), 0);
}
