import type { V1Pod } from '@kubernetes/client-node';
import { quote } from '@keelson/core/toolkit';
import type { NoSurge } from './decide.ts';
import type { DrainOptions, SurgeOptions } from '../options.ts';

export type SurgeSettings = { [Name in keyof SurgeOptions]-?: NonNullable<SurgeOptions[Name]> };

export const NOT_NEEDED: NoSurge = {
  code: 'not-needed',
  message: 'its workload has a Ready pod on another node, and no budget needs an extra pod',
};

export function surgeSettings({ surge }: DrainOptions): SurgeSettings {
  const given = typeof surge === 'object' ? surge : {};
  const { when = 'always', otherwise = 'fail', maxPerWorkload = 1, readyTimeoutMs = 300_000 } = given;
  return { when, otherwise, maxPerWorkload, readyTimeoutMs };
}

/** Why a `when` function excludes the pod, if it does. */
export function excludedByCaller(pod: V1Pod, { when }: SurgeSettings): NoSurge | undefined {
  const isWanted: unknown = typeof when === 'function' ? when(pod) : true;
  if (typeof isWanted !== 'boolean')
    throw new TypeError(`surge.when must return true or false, but returned ${quote(isWanted)}.`);
  return isWanted ? undefined : { code: 'not-needed', message: 'surge.when returned false for it' };
}
