export const REMOVE_OR_SKIP = 'remove the pod yourself, or skip it with a filter';

const REMEDIES = {
  /** Or pass the option that each of the blocker's `refusals` names. */
  'allow-or-skip': REMOVE_OR_SKIP as string,
  'allow-brief-downtime': "pass allowDowntime: 'brief'",
  'allow-lasting-downtime': "pass allowDowntime: 'lasting'",
  'add-replica': 'add a replica',
  'add-budget': 'give it a budget',
  'relax-budget': 'relax the budget',
  'use-surge': 'use surge',
  'allow-second-copy':
    'give its Deployment a RollingUpdate strategy with a maxSurge, if two copies may run at once',
  'share-volume': 'give it a volume that two nodes can mount',
  unpin: 'untie it from its node',
  'let-finish': 'let the Job finish first',
  'do-not-skip': 'do not skip its pods',
  'admit-pod': "change its template, or the policy that the server's message names",
  'repair-pods': 'repair the unready pods',
  'always-allow-unhealthy': 'set unhealthyPodEvictionPolicy: AlwaysAllow on the budget',
  'use-min-available': "set the budget's minAvailable to an integer",
  'delete-budget': 'delete the budget',
  'add-scale-subresource': "give the pods' controller a scale subresource",
  'keep-one-budget': 'change or delete budgets so that only one selects the pod',
  'recover-node': 'bring the node back',
  'abandon-node': "make sure that it is off and pass unreachable: 'abandon'",
  'add-capacity': 'add a node that the replacement fits on',
  'raise-quota': 'raise the quota',
  'evict-instead': "set surge.otherwise to 'evict'",
  'allow-eviction': "satisfy the webhook, or grant the permission, that the server's message names",
  'release-pod': 'repair its kubelet or the controller of its finalizer',
  'skip-wait': 'pass skipWaitForDeleteTimeoutSeconds',
  'unbind-or-skip': 'remove nodeName from the template, or skip the pod with a filter',
  'free-node': 'uncordon or repair the nodes named, finish their run, or leave them out',
  'raise-max-unavailable': 'raise maxUnavailable',
} as const;

/** Something that would remove a blocker or avoid an outage. More codes may be added. */
export type RemedyCode = keyof typeof REMEDIES;

/**
 * Remedies as one sentence, such as `Add a replica, or use surge.` A program whose options have other names gives its
 * own `words` for the codes that name one.
 */
export function describeRemedies(
  remedies: readonly RemedyCode[],
  words: Partial<Record<RemedyCode, string>> = {},
): string {
  const choices = remedies.map((code) => words[code] ?? REMEDIES[code]);
  const sentence = choices
    .map((text, index) => (index > 0 && index === choices.length - 1 ? `or ${text}` : text))
    .join(', ');
  return sentence && `${sentence.charAt(0).toUpperCase()}${sentence.slice(1)}.`;
}
