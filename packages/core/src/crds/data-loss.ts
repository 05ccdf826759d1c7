import type { V1CustomResourceDefinition } from '@kubernetes/client-node';
import type { Abortable } from '../async/sleep.ts';
import type { KubeClient } from '../client/kube-client.ts';
import { brandError } from '../errors/brand.ts';
import { printable } from '../errors/text.ts';
import { keyOf } from '../objects/kube-object.ts';
import { checkUpgrade, isWellFormedCrd, type UpgradeProblem } from './check-upgrade.ts';
import { pagesOf, positionOf, resourceOf } from './stored-objects.ts';

/** A change to a CRD would lose stored data, so it was not written. */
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

type Client = Pick<KubeClient, 'request'>;

/** The check that comes before every write of a whole CRD. `live` is `undefined` for a first install. */
export async function refuseDataLoss(
  client: Client,
  live: V1CustomResourceDefinition | undefined,
  next: V1CustomResourceDefinition,
  options: Abortable,
): Promise<void> {
  const losses = await findDataLoss(client, live, next, options);
  if (losses.length > 0) throw new UnsafeUpgradeError(keyOf(next).name, losses);
}

export async function findDataLoss(
  client: Client,
  live: V1CustomResourceDefinition | undefined,
  next: V1CustomResourceDefinition,
  { signal }: Abortable,
): Promise<UpgradeProblem[]> {
  // The server refuses a malformed one, and says better what is wrong with it.
  if (!isWellFormedCrd(next)) return [];
  const old = live && isWellFormedCrd(live) ? live : undefined;
  const losses = checkUpgrade(old, next).filter(({ losesData }) => losesData);
  return losses.length > 0 || !old ? losses : findVersionsInUse(client, old, next, signal);
}

/** An object whose `managedFields` name a version that is gone refuses every apply. */
async function findVersionsInUse(
  client: Client,
  live: V1CustomResourceDefinition,
  next: V1CustomResourceDefinition,
  signal: AbortSignal | undefined,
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
