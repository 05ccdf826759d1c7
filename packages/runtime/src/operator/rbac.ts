import { groupOf, type KubeObject, type Resource } from '@keelson/core';
import { isRecord, quote } from '@keelson/core/toolkit';
import type { V1PolicyRule } from '@kubernetes/client-node';

/** A right that an operator needs: `{ resource: Secrets, verbs: ['get'] }`, or a rule as a ClusterRole holds it. */
export type AccessRule = (
  | V1PolicyRule
  | {
      resource: Resource;
      subresource?: string | undefined;
      verbs: readonly string[];
      resourceNames?: readonly string[] | undefined;
    }
) & {
  /** Where it holds. Default: in the namespaces that the operator watches. */
  namespaces?: readonly string[] | 'all' | undefined;
};

const GROUP = 'rbac.authorization.k8s.io';
const CLUSTER = '';

export function checkRule(rule: AccessRule): void {
  const isList = (value: unknown): boolean =>
    Array.isArray(value) && value.length > 0 && value.every((item) => typeof item === 'string');
  const { resource, apiGroups, resources, nonResourceURLs, verbs, resourceNames, namespaces, ...rest } = (
    isRecord(rule) ? rule : {}
  ) as Record<string, unknown>;
  const hasTarget = isRecord(resource)
    ? typeof resource['plural'] === 'string'
    : (isList(apiGroups) && isList(resources)) || isList(nonResourceURLs);
  if (!hasTarget || !isList(verbs)) {
    throw new TypeError(
      "A rule must look like { resource: Secrets, verbs: ['get'] } or { apiGroups, resources, verbs }.",
    );
  }
  // Each of these mistakes would grant more than was meant.
  const unknown = Object.keys(rest).find((field) => !(resource && field === 'subresource'));
  if (unknown)
    throw new TypeError(
      `A rule has no field ${quote(unknown)}. Narrow it with resourceNames and namespaces.`,
    );
  if (resourceNames !== undefined && !isList(resourceNames))
    throw new TypeError('The resourceNames of a rule must be an array with at least one name.');
  if (
    namespaces !== undefined &&
    namespaces !== 'all' &&
    !(isList(namespaces) && !(namespaces as string[]).includes(''))
  )
    throw new TypeError("The namespaces of a rule must be 'all', or an array with at least one name.");
}

/** The roles that hold `rules`, each bound to the ServiceAccount. `watched` is undefined for all namespaces. */
export function rolesFor(
  account: { namespace: string; name: string },
  rules: readonly AccessRule[],
  watched: readonly string[] | undefined,
): KubeObject[] {
  const rulesByPlace = new Map<string, V1PolicyRule[]>([[CLUSTER, []]]);
  for (const rule of rules) {
    for (const place of placesOf(rule, watched))
      rulesByPlace.set(place, [...(rulesByPlace.get(place) ?? []), toPolicyRule(rule)]);
  }
  return [...rulesByPlace].flatMap(([namespace, held]) => {
    if (held.length === 0) return [];
    const kind = namespace === CLUSTER ? 'ClusterRole' : 'Role';
    const shared = {
      apiVersion: `${GROUP}/v1`,
      kind,
      metadata: { ...(namespace !== CLUSTER && { namespace }), name: account.name },
    };
    const roleRef = { apiGroup: GROUP, kind, name: account.name };
    return [
      { ...shared, rules: merge(held) },
      { ...shared, kind: `${kind}Binding`, roleRef, subjects: [{ kind: 'ServiceAccount', ...account }] },
    ];
  });
}

function placesOf(rule: AccessRule, watched: readonly string[] | undefined): readonly string[] {
  const isClusterScoped = 'resource' in rule ? !rule.resource.namespaced : rule.nonResourceURLs;
  if (isClusterScoped || rule.namespaces === 'all') return [CLUSTER];
  if (!('resource' in rule) && watched && !rule.namespaces) {
    throw new TypeError(
      `The operator watches only some namespaces, and the rule for ${rule.resources?.join(', ')} does not say where it holds. Write it as { resource, verbs }, or give it namespaces: a list, or 'all'.`,
    );
  }
  return rule.namespaces ?? watched ?? [CLUSTER];
}

function toPolicyRule({ namespaces: _namespaces, ...rule }: AccessRule): V1PolicyRule {
  if (!('resource' in rule)) return rule;
  const { resource, subresource, verbs, resourceNames } = rule;
  return {
    apiGroups: [groupOf(resource.apiVersion)],
    resources: [subresource ? `${resource.plural}/${subresource}` : resource.plural],
    ...(resourceNames && { resourceNames: [...resourceNames] }),
    verbs: [...verbs],
  };
}

/** One rule for each resource, in a fixed order, so that a reviewer sees what a release adds. */
function merge(rules: readonly V1PolicyRule[]): V1PolicyRule[] {
  const verbsByTarget = new Map<string, string[]>();
  for (const { apiGroups = [], resources = [], resourceNames, nonResourceURLs, verbs } of rules) {
    const targets = nonResourceURLs
      ? [{ nonResourceURLs }]
      : apiGroups.flatMap((group) =>
          resources.map((resource) => ({ apiGroups: [group], resources: [resource], resourceNames })),
        );
    for (const target of targets.map((fields) => JSON.stringify(fields)))
      verbsByTarget.set(target, [...(verbsByTarget.get(target) ?? []), ...verbs]);
  }
  return [...verbsByTarget.keys()]
    .sort()
    .map((target) => ({ ...JSON.parse(target), verbs: [...new Set(verbsByTarget.get(target))].sort() }));
}
