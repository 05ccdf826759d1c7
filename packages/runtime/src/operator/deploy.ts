import {
  type Abortable,
  CustomResourceDefinitions,
  getIfExists,
  keyOf,
  type KubeClient,
} from '@keelson/core';
import { applyCrd, describeObject, findDataLoss } from '@keelson/core/toolkit';
import type { V1CustomResourceDefinition } from '@kubernetes/client-node';
import type { Manifest } from './manifests-for.ts';

interface DeployOptions extends Abortable {
  /** The operator's. */
  name: string;
  allowDataLoss: boolean;
}

const WRITER = { fieldManager: 'keelson-deploy', force: true };

/** Applies an install, and yields the name of each object when it is stored. */
export async function* deploy(
  client: KubeClient,
  manifests: readonly Manifest[],
  options: DeployOptions,
): AsyncIterable<string> {
  const { signal } = options;
  const crds = manifests.filter(({ kind }) => kind === CustomResourceDefinitions.kind);
  await applyCrds(client, crds as unknown as V1CustomResourceDefinition[], options);
  for (const crd of crds) yield describeObject(crd, keyOf(crd));
  for (const body of manifests.filter((manifest) => !crds.includes(manifest))) {
    const resource = await client.resourceFor(body, { signal });
    await client.patch(resource, keyOf(body), { type: 'apply', body }, { ...WRITER, signal });
    yield describeObject(body, keyOf(body));
  }
}

/** Writes none of the CRDs if one of them would lose stored data. */
export async function applyCrds(
  client: KubeClient,
  crds: readonly V1CustomResourceDefinition[],
  { name, allowDataLoss, signal }: DeployOptions,
): Promise<void> {
  const steps = [];
  const losses: string[] = [];
  for (const crd of crds) {
    const live = await getIfExists(client, CustomResourceDefinitions, keyOf(crd), { signal });
    const registered = live?.spec.conversion;
    // An earlier release's webhook goes with its converters. One that another program serves stays.
    const dropsWebhook = registered?.webhook?.clientConfig?.service?.name === name;
    steps.push({ crd, dropsWebhook });
    if (allowDataLoss) continue;
    const next =
      registered && !dropsWebhook ? { ...crd, spec: { conversion: registered, ...crd.spec } } : crd;
    for (const { message } of await findDataLoss(client, live, next, { signal }))
      losses.push(`  ${keyOf(crd).name}: ${message}`);
  }
  if (losses.length > 0) {
    throw new Error(
      `The CRDs would lose stored data, so nothing was written.\n${losses.join('\n')}\n` +
        'To accept the loss, pass --allow-data-loss.',
    );
  }
  for (const { crd, dropsWebhook } of steps)
    await applyCrd(client, crd, { ...WRITER, allowDataLoss, dropsWebhook, signal });
}
