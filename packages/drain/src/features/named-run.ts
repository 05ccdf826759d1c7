import { mergeEdits, removeAnnotations } from '../engine/edit.ts';
import { otherTaints, RUN, taintingRun } from '../facts/run-marks.ts';
import type { Feature } from './feature.ts';

/** The marks of `drainNodes` with a `runId`. The list of finished runs stays, so that no node is rolled twice. */
export const namedRun: Feature = {
  undo: {
    node: (node) =>
      mergeEdits([
        removeAnnotations(node, RUN),
        taintingRun(node) === undefined ? undefined : { spec: { taints: otherTaints(node) } },
      ]),
  },
};
