import type { DrainClient } from '../evict/context.ts';
import type { EngineOptions } from '../evict/drain.ts';
import type { DrainReport } from '../report.ts';
import { type DrainOutcome, runEngine } from './run-engine.ts';
import { FEATURES } from './all-features.ts';
import type { RunOptions } from './feature.ts';
import { createClassifier } from '../filters/classifier.ts';
import { checkDrainOptions, checkNodeName, type DrainOptions } from '../options.ts';
import { foreseeSurges } from '../plan/foresee-surges.ts';

/** What `drainStep` and the fleet add to a user's options. */
export type DrainInternals = Pick<EngineOptions, 'stepMs' | 'watches'> & Omit<RunOptions, keyof DrainOptions>;

/** Checks the arguments, and runs the engine with the filters and every feature. */
export async function attemptDrain(
  client: DrainClient,
  nodeName: string,
  options: DrainOptions,
  { stepMs, watches, whySurgeCannotFit = foreseeSurges() }: DrainInternals,
): Promise<DrainOutcome> {
  checkNodeName(nodeName);
  checkDrainOptions(options);
  const runOptions = { ...options, whySurgeCannotFit };
  return runEngine(
    client,
    nodeName,
    { ...options, stepMs, watches },
    {
      createClassifier: (reader) => createClassifier(reader, options),
      createHooks: (drain) => FEATURES.flatMap((feature) => feature.run?.(drain, runOptions) ?? []),
    },
  );
}

/** `drainNode`, for callers inside this package. */
export async function runDrain(
  client: DrainClient,
  nodeName: string,
  options: DrainOptions,
  internals: Omit<DrainInternals, 'stepMs'>,
): Promise<DrainReport> {
  const { report, error } = await attemptDrain(client, nodeName, options, internals);
  if (error) throw error;
  return report;
}
