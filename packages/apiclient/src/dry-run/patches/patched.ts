import { groupOf, KubeError, type Patch } from '@keelson/core';
import { isRecord } from '@keelson/core/toolkit';
import jsonPatch, { type Operation } from 'fast-json-patch';
import type { Wire } from '../../wire.ts';
import type { DryRunAction } from '../action.ts';
import { invalid } from '../api-errors.ts';
import { mergePatch } from './merge-patch.ts';
import { NeedsServer } from './needs-server.ts';
import { strategicPatch } from './strategic-patch.ts';

// Each copy may double the object.
const MAX_COPIES = 10;
const MAX_OPERATIONS = 10_000;

/** What a patch other than an apply makes of an object. Throws the server's API error, or `NeedsServer`. */
export function patched(action: DryRunAction, patch: Patch, current: Wire): Wire {
  const { apiVersion, kind } = action.resource;
  if (patch.type === 'json') return applyOperations(action, current, patch.body as Operation[]);
  if (patch.type === 'merge') return mergePatch(current, patch.body) as Wire;
  if (/\./.test(groupOf(apiVersion)) && !groupOf(apiVersion).endsWith('.k8s.io')) {
    throw new KubeError({
      code: 415,
      message: `${kind} is a custom resource, and does not support strategic merge patches.`,
    });
  }
  return strategicPatch(action.resource, current, patch.body as Wire);
}

function applyOperations(action: DryRunAction, current: Wire, operations: Operation[]): Wire {
  if (operations.length > MAX_OPERATIONS) {
    throw new KubeError({
      code: 413,
      message: `A JSON Patch may have ${MAX_OPERATIONS} operations at most.`,
    });
  }
  if (operations.filter(({ op }) => op === 'copy').length > MAX_COPIES) {
    throw new NeedsServer(`the JSON Patch has more than ${MAX_COPIES} copy operations`);
  }
  // The library takes a key that every JavaScript object inherits for one that is present.
  const pointers = operations.flatMap((step) =>
    'from' in step ? [step.path, String(step.from)] : [step.path],
  );
  if (pointers.some((pointer) => pointer.split('/').some((key) => key in Object.prototype))) {
    throw new NeedsServer('the JSON Patch names a key that JavaScript reserves, such as "constructor"');
  }
  let result: unknown;
  try {
    result = jsonPatch.applyPatch(structuredClone(current), structuredClone(operations), true).newDocument;
  } catch (error) {
    // The library's message holds the whole object, which may be a Secret.
    throw invalid(action, `the JSON Patch does not apply (${(error as Error).name})`);
  }
  if (!isRecord(result)) throw invalid(action, 'the JSON Patch leaves no object');
  return result;
}
