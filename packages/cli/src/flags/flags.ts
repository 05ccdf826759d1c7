import * as values from './values.ts';

/** One flag. Without a `<VALUE>` in its syntax it is a switch. */
export interface Flag {
  syntax: string;
  help: string;
  parse?: values.ValueParser<unknown>;
}

export interface ClusterFlags {
  kubeconfig?: string;
  context?: string;
  output?: 'text' | 'json';
}

export interface NodeFlags extends ClusterFlags {
  selector?: string;
}

/** Durations are in milliseconds, unless they are kubectl's whole seconds. */
export interface DrainFlags extends NodeFlags {
  podSelector?: string;
  ignoreDaemonsets?: boolean;
  deleteEmptydirData?: boolean;
  force?: boolean;
  gracePeriod?: number;
  timeout?: number;
  skipWaitForDeleteTimeout?: number;
  disableEviction?: boolean;
  dryRun?: 'none' | 'client' | 'server';
  plan?: boolean;
  failOn?: values.Finding[];
  allowBlocked?: boolean;
  checkEvictions?: boolean;
  surge?: boolean;
  maxUnavailable?: number | string;
  by?: string;
  settle?: boolean;
  recoveryTimeout?: number;
  doNotDisrupt?: 'wait' | 'refuse' | 'ignore';
  deleteMemoryEmptydirData?: boolean;
  deleteAfter?: number;
  abandonUnreachable?: boolean;
  skipUnreachable?: boolean;
  rollback?: boolean;
  decommission?: boolean;
  run?: string;
}

export interface LeaseFlags extends ClusterFlags {
  lease?: values.LeaseKey;
}

export interface RollFlags extends DrainFlags, LeaseFlags {
  exec?: string;
  execTimeout?: number;
  awaitReboot?: boolean;
  leaseDuration?: number;
}

export interface TypesFlags {
  importFrom?: string;
}

const flag = (syntax: string, help: string, parse?: Flag['parse']): Flag => ({
  syntax,
  help,
  ...(parse && { parse }),
});

export const CLUSTER: Flag[] = [
  flag('--kubeconfig <FILE>', 'Default: as for kubectl'),
  flag('--context <NAME>', 'Default: the current context'),
  flag('-o, --output <FORMAT>', 'text or json', values.oneOf(['text', 'json'])),
];

export const SELECTOR: Flag = flag('-l, --selector <LABELS>', 'Select the nodes by label', (text, name) =>
  values.labelSelector(values.notEmpty(text, name), name),
);

export const KUBECTL_DRAIN: Flag[] = [
  flag(
    '--pod-selector <LABELS>',
    'Evict only the pods with these labels. The others stay on the node',
    values.labelSelector,
  ),
  flag('--ignore-daemonsets', 'Leave DaemonSet pods instead of refusing'),
  flag('--delete-emptydir-data', 'Evict pods with emptyDir volumes, whose data is lost'),
  flag('--force', 'Evict pods that nothing will recreate'),
  flag('--grace-period <SECONDS>', "Default: each pod's own", values.seconds),
  flag('--timeout <DURATION>', 'For the drain of each node, such as 5m. 0 means none', values.duration),
  flag(
    '--skip-wait-for-delete-timeout <SECONDS>',
    'Give up on pods that terminate for longer',
    values.seconds,
  ),
  flag('--disable-eviction', 'Delete pods, bypassing budgets and eviction webhooks'),
  flag('--dry-run <MODE>', 'client or server: the same as --plan', values.dryRun),
  flag('--chunk-size <N>', 'Accepted and ignored'),
];

export const PLANNING: Flag[] = [
  flag('--plan', 'Say what would happen, and change nothing'),
  flag('--fail-on <LIST>', `Exit 3 if the plan finds one of ${values.FINDINGS.join(', ')}`, values.findings),
  flag('--check-evictions', 'In the plan, send each eviction as a dry run, to hear from webhooks'),
  flag('--allow-blocked', 'Go ahead even if the plan is blocked'),
];

export const DRAINING: Flag[] = [
  flag('--max-unavailable <N>', 'Nodes at once, such as 2 or 25%. Default 1', values.nodeCount),
  flag('--by <LABEL>', 'Take one value of this node label at a time, such as a zone', values.labelKey),
  flag('--surge', 'Start each replacement before evicting its pod'),
  flag('--settle', "Wait for a node's workloads before the next node"),
  flag(
    '--recovery-timeout <DURATION>',
    'For a node or its workloads to be back. Default: --timeout, or 10m',
    values.duration,
  ),
  flag(
    '--do-not-disrupt <ACTION>',
    'For pods with karpenter.sh/do-not-disrupt: wait, refuse or ignore',
    values.oneOf(['wait', 'refuse', 'ignore']),
  ),
  flag('--delete-memory-emptydir-data', 'Evict pods whose emptyDir volumes are all in memory'),
  flag(
    '--delete-after <DURATION>',
    'Bypass budgets and eviction webhooks this long after the first start',
    values.duration,
  ),
  flag('--abandon-unreachable', 'Do not wait for the pods of an unreachable node'),
  flag('--skip-unreachable', 'Leave unreachable nodes alone'),
  flag('--rollback', 'Uncordon again if a drain fails or is interrupted'),
];

export const DECOMMISSION: Flag = flag(
  '--decommission',
  'Retire the nodes: cordon all first, with the defaults of roll',
);

export const LEASE: Flag = flag(
  '--lease <NAMESPACE/NAME>',
  'Default: kube-system/keelson-roll',
  values.leaseKey,
);

export const RUN: Flag = flag(
  '--run <ID>',
  'Names the run. Give the same ID again to resume it',
  values.runId,
);

export const ROLLING: Flag[] = [
  RUN,
  flag(
    '--exec <COMMAND>',
    'A shell command to run for each drained node. It reads $KEELSON_NODE',
    values.notEmpty,
  ),
  flag('--exec-timeout <DURATION>', 'Default 1h. 0 means none', values.duration),
  flag('--await-reboot', 'After the command, wait for a new boot ID'),
  LEASE,
  flag(
    '--lease-duration <DURATION>',
    'How long a killed roll holds the Lease. Default 30s',
    values.leaseDuration,
  ),
];

export const TYPES: Flag[] = [
  flag('--import-from <MODULE>', 'Default @keelson/core. A git install needs keelson/core', values.notEmpty),
];
