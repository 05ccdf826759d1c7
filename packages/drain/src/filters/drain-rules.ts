import type { V1LabelSelector, V1ObjectMeta } from '@kubernetes/client-node';
import {
  type Abortable,
  defineResource,
  isNotFound,
  type KubeClient,
  type KubeObject,
  Namespaces,
  parseSelector,
  type Selector,
} from '@keelson/core';
import { messageOf, quote } from '@keelson/core/toolkit';
import { getOrCreate } from '../facts/get-or-create.ts';
import { compareText } from '../facts/pods.ts';
import {
  type DrainBehavior,
  makePodDeleteStatusOkay,
  makePodDeleteStatusOkayWithOrder,
  makePodDeleteStatusSkip,
  makePodDeleteStatusWaitCompleted,
  makePodDeleteStatusWithError,
  type PodDeleteStatus,
  type PodFilter,
} from './status.ts';

/** Cluster API's rule for how pods are drained. An absent selector or an empty list matches everything. */
export interface MachineDrainRule {
  apiVersion?: string;
  kind?: string;
  metadata?: V1ObjectMeta;
  spec: {
    drain: { behavior: DrainBehavior; order?: number };
    machines?: { selector?: V1LabelSelector; clusterSelector?: V1LabelSelector }[];
    pods?: { selector?: V1LabelSelector; namespaceSelector?: V1LabelSelector }[];
  };
}

/** The Cluster API objects that rules select. Only their metadata is read. */
export interface RuleSubjects {
  machine?: KubeObject | undefined;
  cluster?: KubeObject | undefined;
}

interface CompiledRule {
  status: PodDeleteStatus;
  pods: { selector: Selector; namespaceSelector: Selector | undefined }[];
}

/**
 * Gives each pod the verdict of the first rule, by name, that applies to it. Namespaces are read only for
 * a `namespaceSelector`. Throws a `TypeError` if any rule has an invalid selector.
 */
export function drainRulesFilter(
  client: Pick<KubeClient, 'get'>,
  rules: readonly MachineDrainRule[],
  subjects: RuleSubjects = {},
): PodFilter {
  const applicable = rules
    .toSorted((a, b) => compareText(a.metadata?.name ?? '', b.metadata?.name ?? ''))
    .flatMap((rule) => compile(rule, subjects) ?? []);
  const lookups = new WeakMap<object, Map<string, Promise<Record<string, string> | undefined>>>();
  return async (pod, context) => {
    const name = pod.metadata?.namespace ?? '';
    const namespaceLabels = (): Promise<Record<string, string> | undefined> =>
      getOrCreate(
        getOrCreate(lookups, context, () => new Map()),
        name,
        async () => (await client.get(Namespaces, { name }, context)).metadata?.labels,
      );
    for (const { pods, status } of applicable) {
      for (const { selector, namespaceSelector } of pods) {
        if (!selector.matches(pod.metadata?.labels)) continue;
        if (!namespaceSelector || namespaceSelector.matches(await namespaceLabels())) return status;
      }
    }
    return makePodDeleteStatusOkay();
  };
}

function compile(
  { metadata, spec }: MachineDrainRule,
  { machine, cluster }: RuleSubjects,
): CompiledRule | undefined {
  const name = `MachineDrainRule ${quote(metadata?.name ?? '')}`;
  const parse = (selector: V1LabelSelector | undefined): Selector => {
    try {
      return parseSelector(selector ?? {});
    } catch (cause) {
      throw new TypeError(`${name} is invalid. ${messageOf(cause)}`, { cause });
    }
  };
  const machines = (spec?.machines?.length ? spec.machines : [{}]).map((entry) => ({
    selector: parse(entry.selector),
    clusterSelector: parse(entry.clusterSelector),
  }));
  const pods = (spec?.pods?.length ? spec.pods : [{}]).map((entry) => ({
    selector: parse(entry.selector),
    namespaceSelector: String(parse(entry.namespaceSelector)) ? parse(entry.namespaceSelector) : undefined,
  }));
  const applies = machines.some(
    ({ selector, clusterSelector }) =>
      selector.matches(machine?.metadata?.labels) && clusterSelector.matches(cluster?.metadata?.labels),
  );
  return applies ? { pods, status: verdictOf(name, spec?.drain) } : undefined;
}

function verdictOf(name: string, drain: MachineDrainRule['spec']['drain'] | undefined): PodDeleteStatus {
  switch (drain?.behavior) {
    case 'Drain':
      return makePodDeleteStatusOkayWithOrder(drain.order);
    case 'Skip':
      return makePodDeleteStatusSkip(`${name} selects it`);
    case 'WaitCompleted':
      return makePodDeleteStatusWaitCompleted(`${name} selects it`);
    default:
      return makePodDeleteStatusWithError(
        `${name} has the unknown behavior ${quote(drain?.behavior)}; use Drain, Skip or WaitCompleted`,
      );
  }
}

/** The rules in a Machine's namespace, from the newest version that the management cluster serves. */
export async function listDrainRules(
  client: Pick<KubeClient, 'list'>,
  machine: KubeObject,
  { signal }: Abortable,
): Promise<MachineDrainRule[]> {
  const namespace = machine.metadata?.namespace;
  if (!namespace)
    throw new TypeError('machine needs a metadata.namespace, where its MachineDrainRules are listed.');
  const list = async (version: string): Promise<MachineDrainRule[]> => {
    const resource = defineResource<MachineDrainRule>({
      apiVersion: `cluster.x-k8s.io/${version}`,
      kind: 'MachineDrainRule',
      plural: 'machinedrainrules',
      namespaced: true,
    });
    return (await client.list(resource, { namespace, signal })).items;
  };
  try {
    return await list('v1beta2');
  } catch (error) {
    if (!isNotFound(error)) throw error;
    return list('v1beta1');
  }
}
