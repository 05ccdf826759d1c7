import type { V1ObjectMeta } from '@kubernetes/client-node';
import { isLabelKey, isLabelValue, parseSelector } from '@keelson/core';
import { isRecord, quote } from '@keelson/core/toolkit';
import type { ChildSpec, Hvpa, HvpaSpec } from '../api/hvpa.ts';
import { TARGET_RESOURCES, targetResourceOf } from '../api/target.ts';
import { Problems } from './problems.ts';
import { readSettings } from './settings.ts';

const MAX_ANNOTATION_BYTES = 256 * 1024;

/**
 * The errors in an Hvpa's spec, each starting with the field's path. Empty if the spec is valid.
 *
 * @example
 * for (const problem of validateHvpa(hvpa)) console.error(problem);
 */
export function validateHvpa(hvpa: Hvpa): string[] {
  const spec: Partial<HvpaSpec> = hvpa.spec ?? {};
  const problems = new Problems();
  checkTargetRef(spec.targetRef, problems);
  if (spec.hpa) checkChild('spec.hpa', spec.hpa, problems);
  if (spec.vpa) checkChild('spec.vpa', spec.vpa, problems);
  readSettings(spec, problems);
  return problems.list;
}

function checkTargetRef(ref: HvpaSpec['targetRef'] | undefined, problems: Problems): void {
  if (!ref) return problems.add('spec.targetRef', 'is required');
  if (!/^[a-z0-9][a-z0-9.-]{0,252}$/.test(ref.name ?? '')) {
    problems.add('spec.targetRef.name', `must be the name of a workload, but is ${quote(ref.name)}`);
  }
  if (!targetResourceOf(ref)) {
    const supported = TARGET_RESOURCES.map(({ apiVersion, kind }) => `${apiVersion} ${kind}`).join(', ');
    const given = quote(`${ref.apiVersion ?? ''} ${ref.kind}`.trim());
    problems.add('spec.targetRef', `${given} cannot be scaled; use one of ${supported}`);
  }
}

function checkChild(path: string, child: Partial<ChildSpec<unknown>>, problems: Problems): void {
  const metadata = child.template?.metadata ?? {};
  checkMetadata(`${path}.template.metadata`, metadata, problems);
  const selector = problems.parse(`${path}.selector`, () => parseSelector(child.selector ?? {}));
  if (!selector) return;
  if (selector.toString() === '') {
    problems.add(`${path}.selector`, 'is required and must not be empty, even if deploy is false');
  } else if (!selector.matches(metadata.labels)) {
    problems.add(`${path}.selector`, `does not match ${path}.template.metadata.labels`);
  }
}

// The schema lets anything through in a template's metadata, so not even the types can be trusted.
function checkMetadata(path: string, metadata: V1ObjectMeta, problems: Problems): void {
  for (const [key, value] of entriesOf(`${path}.labels`, metadata.labels, problems)) {
    if (!isLabelKey(key)) problems.add(`${path}.labels`, `${quote(key)} is not a valid key`);
    if (!isLabelValue(value)) problems.add(`${path}.labels`, `${quote(value)} is not a valid value`);
  }
  let bytes = 0;
  for (const [key, value] of entriesOf(`${path}.annotations`, metadata.annotations, problems)) {
    if (!isLabelKey(key.toLowerCase()))
      problems.add(`${path}.annotations`, `${quote(key)} is not a valid key`);
    if (typeof value === 'string') bytes += Buffer.byteLength(key + value);
    else problems.add(`${path}.annotations`, `the value of ${quote(key)} must be a string`);
  }
  if (bytes > MAX_ANNOTATION_BYTES) problems.add(`${path}.annotations`, 'must not exceed 256 KiB');
  if (metadata.ownerReferences?.length) {
    problems.add(`${path}.ownerReferences`, 'must not be set, since the Hvpa owns its children');
  }
}

function entriesOf(path: string, map: unknown, problems: Problems): [string, unknown][] {
  if (isRecord(map)) return Object.entries(map);
  if (map !== undefined && map !== null) problems.add(path, `must be a map, but is ${quote(map)}`);
  return [];
}
