import type * as ClientNode from '@kubernetes/client-node';
import { messageOf } from './errors/text.ts';

/** Loads the host's client-node, which is an optional peer, for the few calls that use more than its types. */
export async function importClientNode(caller: string, oldestMajor: 0 | 1 = 1): Promise<typeof ClientNode> {
  let clientNode: typeof ClientNode;
  try {
    // In a `try`, so that a bundler does not insist on finding it.
    clientNode = await import('@kubernetes/client-node');
  } catch (cause) {
    const nextStep = messageOf(cause).startsWith('Dynamic require')
      ? "An ESM bundle that holds it needs a banner that defines require; see Keelson's page on deploying. connect() needs neither"
      : 'Install it beside Keelson; on Node 20, version 1';
    throw new Error(`${caller} could not load @kubernetes/client-node. ${nextStep}.`, { cause });
  }
  if (oldestMajor === 0 || 'createConfiguration' in clientNode) return clientNode;
  throw new Error(
    `${caller} needs @kubernetes/client-node 1 or later, but found 0.x. Upgrade it, or use connect() and its client.`,
  );
}
