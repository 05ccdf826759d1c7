import {
  type Abortable,
  CustomResourceDefinitions,
  findCondition,
  hasCause,
  isConflict,
  isTransient,
  keyOf,
  type KubeClient,
  sleep,
} from '@keelson/core';
import {
  brandError,
  guardedPatch,
  guardedWrite,
  printable,
  refuseDryRun,
  withDeadline,
  type Write,
} from '@keelson/core/toolkit';
import type { V1CustomResourceDefinition } from '@kubernetes/client-node';
import { crdFor, type CrdOptions } from '../crd-for.ts';
import type { ResourceDefinition } from '../definition.ts';
import { checkUpgrade, type UpgradeProblem } from './check-upgrade.ts';
import { pagesOf, positionOf, resourceOf } from './stored-objects.ts';

/** Options of `installCrd`. */
export interface InstallCrdOptions extends CrdOptions, Abortable {
  /** Installs a change that loses stored data, such as a removed field. */
  allowDataLoss?: boolean | undefined;
  /** Default `keelson-crd`. */
  fieldManager?: string | undefined;
  /** Takes over fields that another tool wrote, instead of failing with a 409 that names them. */
  force?: boolean | undefined;
  /** Default 60,000. */
  timeoutMs?: number | undefined;
}

/** `installCrd` refused a change that would lose stored data, and wrote nothing. */
export class UnsafeUpgradeError extends Error {
  readonly problems: readonly UpgradeProblem[];

  constructor(crdName: string, problems: readonly UpgradeProblem[]) {
    const shown = problems.slice(0, 3).map(({ message }) => message);
    if (problems.length > 3) shown.push(`There are ${problems.length - 3} more problems.`);
    super(
      `Installing CRD ${crdName} would lose stored data. ${shown.join(' ')} To accept the loss, pass allowDataLoss: true.`,
    );
    this.problems = problems;
  }

  static {
    brandError(this, 'UnsafeUpgradeError');
  }
}

type Client = Pick<KubeClient, 'get' | 'patch' | 'request'>;

const POLL_MS = 100;

/**
 * Creates or updates the CRD with server-side apply, and waits until it is established. It keeps what others
 * wrote, such as a conversion webhook and its `caBundle`. Rejects with an `UnsafeUpgradeError` if the change would
 * lose stored data, as when an older release's replica starts during a rollout.
 *
 * @example
 * await installCrd(client, Websites, { signal });
 */
export async function installCrd(
  client: Client,
  resource: { readonly definition: ResourceDefinition },
  options: InstallCrdOptions = {},
): Promise<V1CustomResourceDefinition> {
  refuseDryRun(options);
  const { fieldManager = 'keelson-crd', force, allowDataLoss, timeoutMs = 60_000 } = options;
  const body = crdFor(resource, options);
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
  const refuse = (problems: UpgradeProblem[]): void => {
    const losses = problems.filter(({ losesData }) => losesData);
    if (losses.length > 0 && allowDataLoss !== true) throw new UnsafeUpgradeError(key.name, losses);
  };
  const create: Write<V1CustomResourceDefinition> = (call) => {
    refuse(checkUpgrade(undefined, body));
    // An apply creates a missing object whatever its precondition is, and no CRD that exists has this version.
    return apply(body, '1')(call);
  };
  async function update(
    current: V1CustomResourceDefinition,
    signal: AbortSignal,
  ): Promise<Write<V1CustomResourceDefinition>> {
    const next = withLiveConversion(body, current);
    refuse(checkUpgrade(current, next));
    if (allowDataLoss !== true) refuse(await findVersionsInUse(client, current, next, signal));
    return apply(next, current.metadata?.resourceVersion);
  }

  return withDeadline({ signal: options.signal, timeoutMs, onTimeout }, async (signal) => {
    const shouldRetry = (error: unknown): boolean =>
      isTransient(error) || (isConflict(error) && !hasCause(error, 'FieldManagerConflict'));
    live = (
      await guardedWrite(client, CustomResourceDefinitions, key, update, { create, shouldRetry, signal })
    ).object;
    if (!options.conversion) live = await dropIdleWebhook(client, live, signal);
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
  signal: AbortSignal,
): Promise<V1CustomResourceDefinition> {
  const changes = { metadata: {}, spec: { conversion: { strategy: 'None', webhook: null } } };
  const decide = (live: V1CustomResourceDefinition): Write<V1CustomResourceDefinition> | undefined =>
    live.spec.versions.length === 1 && live.spec.conversion?.webhook
      ? (call) => client.patch(CustomResourceDefinitions, keyOf(live), guardedPatch(live, changes), call)
      : undefined;
  return (
    await guardedWrite(client, CustomResourceDefinitions, crd, decide, { signal, trustUnchanged: true })
  ).object;
}

/** An object whose `managedFields` name a version that is gone refuses every apply. */
async function findVersionsInUse(
  client: Client,
  live: V1CustomResourceDefinition,
  next: V1CustomResourceDefinition,
  signal: AbortSignal,
): Promise<UpgradeProblem[]> {
  const removed = live.spec.versions.filter(
    ({ name }) => !next.spec.versions.some((kept) => kept.name === name),
  );
  if (removed.length === 0) return [];
  for await (const { items } of pagesOf(client, resourceOf(live), signal)) {
    for (const object of items) {
      for (const { name: version } of removed) {
        const entry = object.metadata?.managedFields?.find(
          ({ apiVersion }) => apiVersion === `${live.spec.group}/${version}`,
        );
        if (!entry) continue;
        const message = `${version} is removed, but "${entry.manager}" has written ${positionOf(object)} in it. Move its clients on, and run migrateStorage first.`;
        return [{ code: 'version-removed', losesData: true, version, message: printable(message) }];
      }
    }
  }
  return [];
}
