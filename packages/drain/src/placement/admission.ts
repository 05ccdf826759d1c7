import type { V1Pod, V1StatefulSet } from '@kubernetes/client-node';
import { asKubeError, getControllerOf, type KubeClient, Pods } from '@keelson/core';
import { printable } from '@keelson/core/toolkit';
import type { Controller } from './controllers.ts';

/** What the server says to a pod's replacement. Empty if it would create it. */
export interface Admission {
  /** It would not create it, whatever else leaves. */
  denial?: string;
  /** It would not create it while the original counts against a quota. */
  overQuota?: string;
  /** Why it could not be asked. */
  unchecked?: string;
}

export type Creator = Partial<Pick<KubeClient, 'create'>>;

const NO_RIGHT = 'without permission to create pods, it is not known whether a replacement would be admitted';
/** These say nothing about the pod. */
const NO_ANSWER = /does not support dry run|status unknown for quota|because it is being terminated/;

/** Creates the pod that `controller` would, as a dry run. */
export async function askAdmission(
  client: Creator,
  pod: V1Pod,
  controller: Controller | undefined,
  signal: AbortSignal | undefined,
): Promise<Admission> {
  const replacement = controller && fromTemplate(pod, controller);
  if (!replacement) return {};
  if (!client.create) return { unchecked: NO_RIGHT };
  try {
    // The template may have fields that an older server dropped, or that this client does not know.
    await client.create(Pods, replacement, { dryRun: true, fieldValidation: 'Ignore', signal });
    return {};
  } catch (thrown) {
    const error = asKubeError(thrown);
    if (!error) throw thrown;
    const message = printable(error.serverMessage.replace(/^pods? "[^"]*" is forbidden: /i, ''));
    // The name is checked after admission.
    if (error.reason === 'AlreadyExists') return {};
    if (message.includes('cannot create resource "pods"')) return { unchecked: NO_RIGHT };
    if (NO_ANSWER.test(message)) return { unchecked: `its replacement could not be tried: ${message}` };
    if (message.startsWith('exceeded quota')) return { overQuota: message };
    if ([400, 403, 422].includes(error.code) || /failed calling webhook|denied the request/.test(message))
      return { denial: `the server would not create its replacement: ${message}` };
    throw thrown;
  }
}

/** The live pod will not do: admission has added to it what it would refuse to find there. */
function fromTemplate(pod: V1Pod, controller: Controller): V1Pod | undefined {
  const owner = getControllerOf(pod);
  const { metadata, spec } = controller.spec?.template ?? {};
  if (!owner || !spec) return undefined;
  const { namespace = '', name = '', labels } = pod.metadata ?? {};
  const claims = (controller as V1StatefulSet).spec?.volumeClaimTemplates ?? [];
  const isClaim = (volume: { name: string }): boolean =>
    claims.some((claim) => claim.metadata?.name === volume.name);
  return {
    metadata: {
      namespace,
      ...(owner.kind === 'StatefulSet' ? { name } : { generateName: `${owner.name}-` }),
      labels: { ...labels, ...metadata?.labels },
      annotations: metadata?.annotations ?? {},
      // Blocking an owner's deletion takes a further right.
      ownerReferences: [{ ...owner, blockOwnerDeletion: false }],
    },
    spec: {
      ...spec,
      volumes: [
        ...(spec.volumes ?? []).filter((volume) => !isClaim(volume)),
        ...(pod.spec?.volumes ?? []).filter(isClaim),
      ],
    },
  };
}
