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
  as?: string;
  asGroup?: string[];
  asUid?: string;
  requestTimeout?: number;
  output?: 'text' | 'json';
}

export interface NodeFlags extends ClusterFlags {
  selector?: string;
  ignoreMissing?: boolean;
}

/** Durations are in milliseconds, unless they are kubectl's whole seconds. */
export interface DrainFlags extends NodeFlags, LeaseFlags {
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
  allowDowntime?: 'none' | 'brief' | 'lasting';
  surge?: boolean;
  before?: string;
  waitForVolumeDetach?: boolean;
  leaveLoadBalancers?: number;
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

export interface RollFlags extends DrainFlags {
  pool?: string;
  exec?: string;
  execTimeout?: number;
  awaitReboot?: boolean;
  leaseDuration?: number;
}

export const flag = (syntax: string, help: string, parse?: Flag['parse']): Flag => ({
  syntax,
  help,
  ...(parse && { parse }),
});

export const CLUSTER: Flag[] = [
  flag('--kubeconfig <FILE>', 'Default: as for kubectl'),
  flag('--context <NAME>', 'Default: the current context'),
  flag('--as <USER>', 'Act as this user', values.notEmpty),
  flag('--as-group <GROUP>', 'With --as. It can be repeated', (text, name) => [values.notEmpty(text, name)]),
  flag('--as-uid <UID>', 'With --as', values.notEmpty),
  flag('--request-timeout <DURATION>', 'For one request. Default 30s. 0 means none', values.requestTimeout),
  flag('-n, --namespace <NAME>', 'Accepted and ignored, as by kubectl drain'),
  flag('-o, --output <FORMAT>', 'text or json', values.oneOf(['text', 'json'])),
];

export const SELECTOR: Flag = flag(
  '-l, --selector <LABELS>',
  'Select the nodes by label',
  values.nodeSelector,
);

export const NODES = '[NODE...]';
export const NODE_GROUP: Record<string, Flag[]> = {
  'Nodes:': [SELECTOR, flag('--ignore-missing', 'Pass over nodes that do not exist')],
  'Cluster:': CLUSTER,
};

const KUBECTL_DRAIN: Flag[] = [
  flag(
    '--pod-selector <LABELS>',
    'Evict only the pods with these labels. The others stay on the node',
    values.labelSelector,
  ),
  flag('--ignore-daemonsets', 'Leave DaemonSet pods (the default). With =false, refuse them'),
  flag('--delete-emptydir-data', 'Evict pods with emptyDir volumes, whose data is lost'),
  flag('--force', 'Evict pods that nothing will recreate'),
  flag('--grace-period <SECONDS>', "Default: each pod's own", values.seconds),
  flag('--timeout <DURATION>', 'For the drain of each node, such as 5m. Default: none', values.duration),
  flag(
    '--skip-wait-for-delete-timeout <SECONDS>',
    'Give up on pods that terminate for longer',
    values.seconds,
  ),
  flag('--disable-eviction', 'Delete pods, bypassing budgets and eviction webhooks'),
  flag(
    '--dry-run <MODE>',
    'client: the same as --plan. server: also sends each eviction as a dry run',
    values.dryRun,
  ),
  flag('--chunk-size <N>', 'Accepted and ignored'),
];

const PLANNING: Flag[] = [
  flag('--plan', 'Say what would happen, and change nothing'),
  flag(
    '--fail-on <LIST>',
    `Stop with exit code 3, at the start or before any node, on one of ${values.FINDINGS.join(', ')}`,
    values.findings,
  ),
  flag('--check-evictions', 'In the plan, send each eviction as a dry run, to hear from webhooks'),
  flag('--allow-blocked', 'Go ahead even if the plan is blocked'),
];

const DRAINING: Flag[] = [
  flag('--max-unavailable <N>', 'Nodes at once, such as 2 or 25%. Default 1', values.nodeCount),
  flag('--by <LABEL>', 'Take one value of this node label at a time, such as a zone', values.labelKey),
  flag(
    '--allow-downtime <KIND>',
    'What a workload may suffer: none, brief (the default) or lasting',
    values.oneOf(['none', 'brief', 'lasting']),
  ),
  flag('--surge', 'Start every replacement before evicting its pod. Default: only where needed'),
  flag('--settle', "Wait for a node's workloads before the next node (the default)"),
  flag(
    '--before <COMMAND>',
    'A shell command that must exit with 0 before each node. It is repeated until it does',
    values.notEmpty,
  ),
  flag(
    '--wait-for-volume-detach',
    'Wait until the volumes of evicted pods are detached. A roll does by default',
  ),
  flag(
    '--leave-load-balancers <DURATION>',
    'Take the node out of external load balancers, this long before the first eviction',
    values.duration,
  ),
  flag(
    '--recovery-timeout <DURATION>',
    'For a node or its workloads to be back. Default: --timeout, or 10m',
    values.duration,
  ),
  flag(
    '--do-not-disrupt <ACTION>',
    'For pods with karpenter.sh/do-not-disrupt: wait (the default), refuse or ignore',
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
  'Retire the nodes: plan, and cordon all before the first eviction',
);

export const LEASE: Flag = flag(
  '--lease <NAMESPACE/NAME>',
  "The roll's Lease. Runs keep their records in its namespace. Default: kube-system/keelson-roll",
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
  flag(
    '--await-reboot',
    'Required. Wait for a new boot ID or a new node. With =false, the node is done when the command returns',
  ),
  flag('--pool <LABELS>', 'The nodes that count as replacements. Default: --selector', values.nodeSelector),
  LEASE,
  flag(
    '--lease-duration <DURATION>',
    'How long a killed roll holds the Lease. Default 30s',
    values.leaseDuration,
  ),
];

export const DRAIN_GROUPS: Record<string, Flag[]> = {
  'Planning:': PLANNING,
  'Draining:': DRAINING,
  'As in kubectl drain:': KUBECTL_DRAIN,
};
