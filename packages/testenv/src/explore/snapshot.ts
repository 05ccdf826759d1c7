import { type Address, isBookkeeping, pathOf, type WireObject } from './api-request.ts';
import type { ObserveContext } from './options.ts';
import { readObjects } from './raw-objects.ts';
import { summarize } from './report.ts';

/** What was read when the operator was quiet. */
export interface Snapshot {
  readonly namespace: string;
  readonly objects: readonly { plural: string; object: WireObject }[];
  /** The result of `observe`, if there is one. */
  readonly observed?: unknown;
}

// The controller manager adds these to every namespace, sooner or later.
const AUTOMATIC = new Set(['configmaps/kube-root-ca.crt', 'serviceaccounts/default']);

/** Reads what the clean runs wrote to, and whatever else the operator has `created` in this run. */
export async function readSnapshot(
  { client, namespace, signal }: ObserveContext,
  addresses: readonly Address[],
  created: readonly Address[],
): Promise<Snapshot> {
  const covered = new Set(addresses.map(pathOf));
  const others = created.filter(
    (one) => !isBookkeeping(one) && !covered.has(pathOf({ ...one, name: undefined })),
  );
  const found = await Promise.all(
    [...addresses, ...others].map(async (address) =>
      (await readObjects(client, address, signal)).map((object) => ({ plural: address.plural, object })),
    ),
  );
  const byUid = new Map(found.flat().map((entry) => [entry.object.metadata?.uid, entry]));
  const objects = [...byUid.values()].filter(
    ({ plural, object }) => !AUTOMATIC.has(`${plural}/${object.metadata?.name}`),
  );
  return { namespace, objects };
}

/** An error is a result like any other, since what `observe` reads may not exist yet, unless it `mustSucceed`. */
export async function readObserved(
  observe: (context: ObserveContext) => unknown,
  context: ObserveContext,
  mustSucceed: boolean,
): Promise<unknown> {
  try {
    return JSON.parse(JSON.stringify(await observe(context)) ?? 'null');
  } catch (error) {
    if (mustSucceed) throw error;
    return { threw: summarize(error) };
  }
}
