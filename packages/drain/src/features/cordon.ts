import type { V1Node } from '@kubernetes/client-node';
import { type Edit, mergeEdits, removeAnnotations } from '../engine/edit.ts';
import { CORDONED } from '../facts/marks.ts';
import { isOurCordon } from '../facts/nodes.ts';
import type { Feature } from './feature.ts';

/** Makes the node unschedulable before anything else happens. */
export function cordon(staleMarks: readonly string[]): Feature {
  return {
    run: (drain) => ({
      async around(next) {
        await drain.editNode((node) => cordonEdit(node, staleMarks));
        if (drain.node) drain.emit({ type: 'cordoned' });
        await next();
      },
    }),
    undo: {
      node: (node) =>
        mergeEdits([
          removeAnnotations(node, CORDONED),
          isOurCordon(node) ? { spec: { unschedulable: null } } : undefined,
        ]),
    },
  };
}

/** Someone else's cordon is left unmarked. */
export function cordonEdit(node: V1Node, staleMarks: readonly string[]): Edit | undefined {
  if (node.spec?.unschedulable) return undefined;
  return mergeEdits([
    removeAnnotations(node, ...staleMarks),
    { metadata: { annotations: { [CORDONED]: 'true' } }, spec: { unschedulable: true } },
  ]);
}
