import type { DrainClient } from './engine/context.ts';
import type { EngineOptions } from './engine/drain.ts';
import type { DrainReport } from './engine/report.ts';
import { type DrainOutcome, runEngine } from './engine/run-engine.ts';
import { FEATURES, viewForFilters } from './features/all-features.ts';
import type { RunOptions } from './features/feature.ts';
import { createClassifier } from './filters/classifier.ts';
import { checkDrainOptions, checkNodeName, type DrainOptions } from './options.ts';
import { foreseeSurges } from './plan/foresee-surges.ts';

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
      view: viewForFilters,
      createClassifier: (reader) => createClassifier(reader, options, viewForFilters),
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
