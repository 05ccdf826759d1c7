import { sleep } from '@keelson/core';
import type { Drain } from '../loop/drain.ts';
import type { Extension } from '../loop/extension.ts';
import { EXCLUDE_FROM_LOAD_BALANCERS, LEFT_LOAD_BALANCERS_AT } from '../node/marks.ts';
import { stampNode } from './stamp.ts';

/** Gives external load balancers time to stop sending traffic through the node. */
export function leaveLoadBalancers(drain: Drain, delayMs: number): Extension {
  return {
    async around(next) {
      // A label that is already there gets no stamp, so that nothing of ours removes it.
      const elapsedMs = await stampNode(drain, LEFT_LOAD_BALANCERS_AT, (node, annotations) =>
        node.metadata?.labels?.[EXCLUDE_FROM_LOAD_BALANCERS] === undefined
          ? { metadata: { annotations, labels: { [EXCLUDE_FROM_LOAD_BALANCERS]: 'true' } } }
          : undefined,
      );
      if (elapsedMs < delayMs && !drain.nodeDeleted) {
        drain.showWait({ for: 'load-balancers', names: [drain.nodeName] });
        await sleep(delayMs - elapsedMs, drain);
        drain.showWait(undefined);
      }
      await next();
    },
  };
}
