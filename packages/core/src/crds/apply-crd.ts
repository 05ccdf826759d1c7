import type { V1CustomResourceDefinition } from '@kubernetes/client-node';
import { withDeadline } from '../async/deadline.ts';
import { type Abortable, sleep } from '../async/sleep.ts';
import type { KubeClient } from '../client/kube-client.ts';
import { guardedPatch, guardedWrite, type Write } from '../edit/guarded-write.ts';
import { hasCause, isConflict, isTransient } from '../errors/predicates.ts';
import { printable } from '../errors/text.ts';
import { CustomResourceDefinitions } from '../objects/built-in-resources.ts';
import { findCondition, keyOf } from '../objects/kube-object.ts';
import { refuseDataLoss } from './data-loss.ts';

interface ApplyCrdOptions extends Abortable {
  allowDataLoss?: boolean | undefined;
  fieldManager?: string | undefined;
  force?: boolean | undefined;
  timeoutMs?: number | undefined;
  /** The caller knows that a CRD without a conversion has none, so a live webhook goes even if versions are left. */
  dropsWebhook?: boolean | undefined;
}

type Client = Pick<KubeClient, 'get' | 'patch' | 'request'>;

const POLL_MS = 100;

/** Applies a CRD unless that would lose stored data, and waits until it is established. */
export async function applyCrd(
  client: Client,
  body: V1CustomResourceDefinition,
  options: ApplyCrdOptions,
): Promise<V1CustomResourceDefinition> {
  const { fieldManager = 'keelson-crd', force, allowDataLoss, dropsWebhook, timeoutMs = 60_000 } = options;
  const key = keyOf(body);
  let live: V1CustomResourceDefinition | undefined;
  const onTimeout = (): never => {
    const names = live && findCondition(live, 'NamesAccepted');
    const cause = names?.status === 'False' ? `: ${names.message}. Choose other names` : '';
    throw new DOMException(
      printable(`CRD ${key.name} was not established in ${timeoutMs} ms${cause}.`),
      'TimeoutError',
    );
  };
  // The version that was checked is the precondition, so that no other release's write comes in between.
  const apply = (
    next: V1CustomResourceDefinition,
    resourceVersion: string | undefined,
  ): Write<V1CustomResourceDefinition> => {
    const guarded = { ...next, metadata: { ...next.metadata, resourceVersion } };
    return (call) =>
      client.patch(
        CustomResourceDefinitions,
        key,
        { type: 'apply', body: guarded },
        { ...call, fieldManager, force },
      );
  };
  async function check(
    current: V1CustomResourceDefinition | undefined,
    next: V1CustomResourceDefinition,
    signal: AbortSignal | undefined,
  ): Promise<void> {
    if (allowDataLoss !== true) await refuseDataLoss(client, current, next, { signal });
  }
  const create: Write<V1CustomResourceDefinition> = async (call) => {
    await check(undefined, body, call.signal);
    // An apply creates a missing object whatever its precondition is, and no CRD that exists has this version.
    return apply(body, '1')(call);
  };
  async function update(
    current: V1CustomResourceDefinition,
    signal: AbortSignal,
  ): Promise<Write<V1CustomResourceDefinition>> {
    const next = withLiveConversion(body, current);
    await check(current, dropsWebhook ? body : next, signal);
    return apply(next, current.metadata?.resourceVersion);
  }

  return withDeadline({ signal: options.signal, timeoutMs, onTimeout }, async (signal) => {
    const shouldRetry = (error: unknown): boolean =>
      isTransient(error) || (isConflict(error) && !hasCause(error, 'FieldManagerConflict'));
    live = (
      await guardedWrite(client, CustomResourceDefinitions, key, update, { create, shouldRetry, signal })
    ).object;
    if (!body.spec.conversion) live = await dropIdleWebhook(client, live, { dropsWebhook, signal });
    while (findCondition(live, 'Established')?.status !== 'True') {
      await sleep(POLL_MS, { signal });
      live = await client.get(CustomResourceDefinitions, key, { signal });
    }
    return live;
  });
}

/** An apply that left out a webhook which it once wrote would remove it, and leave the `caBundle` behind. */
function withLiveConversion(
  next: V1CustomResourceDefinition,
  live: V1CustomResourceDefinition,
): V1CustomResourceDefinition {
  const { webhook } = live.spec.conversion ?? {};
  if (next.spec.conversion || !webhook) return next;
  const { caBundle: _caBundle, ...clientConfig } = webhook.clientConfig ?? {};
  return {
    ...next,
    spec: { ...next.spec, conversion: { strategy: 'Webhook', webhook: { ...webhook, clientConfig } } },
  };
}

/** One version needs no conversion. The webhook has several owners, so an apply cannot remove it. */
async function dropIdleWebhook(
  client: Client,
  crd: V1CustomResourceDefinition,
  { dropsWebhook, signal }: ApplyCrdOptions,
): Promise<V1CustomResourceDefinition> {
  const changes = { metadata: {}, spec: { conversion: { strategy: 'None', webhook: null } } };
  const decide = (live: V1CustomResourceDefinition): Write<V1CustomResourceDefinition> | undefined =>
    (dropsWebhook || live.spec.versions.length === 1) && live.spec.conversion?.webhook
      ? (call) => client.patch(CustomResourceDefinitions, keyOf(live), guardedPatch(live, changes), call)
      : undefined;
  return (
    await guardedWrite(client, CustomResourceDefinitions, crd, decide, { signal, trustUnchanged: true })
  ).object;
}
