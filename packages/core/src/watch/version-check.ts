import type { Selection } from '../client/kube-client.ts';
import { type Call, parseObject, type Requester, toSearchParams } from '../client/requester.ts';
import { selectionQuery } from '../client/selection.ts';
import { KubeError } from '../errors/kube-error.ts';
import { isTransient } from '../errors/predicates.ts';

const VERSION = /^[1-9]\d*$/;

/**
 * After a restore of etcd the server's versions are lower than ours, and a watch from ours gets no error, only
 * silence. Resolves to the error that should end such a watch, or to `undefined` if the server is not behind.
 */
export async function checkVersion(
  requester: Requester,
  watch: Call,
  selection: Selection,
  ours: string,
  signal: AbortSignal,
): Promise<unknown> {
  const query = toSearchParams({ ...selectionQuery(selection), limit: 1 });
  const call: Call = { method: 'GET', path: watch.path, query };
  try {
    const list: { metadata?: { resourceVersion?: string } } = parseObject(
      (await requester.send(call, { signal })).body,
      call,
    );
    const theirs = list.metadata?.resourceVersion ?? '';
    // Some aggregated APIs use versions that have no order.
    if (!VERSION.test(ours) || !VERSION.test(theirs) || BigInt(theirs) >= BigInt(ours)) return undefined;
    const message = `the server is at version ${theirs}, behind our ${ours}, as after a restore of etcd`;
    return new KubeError({ code: 410, reason: 'Expired', message }, { request: `WATCH ${watch.path}` });
  } catch (error) {
    // The next watch checks again.
    return isTransient(error) ? error : undefined;
  }
}
