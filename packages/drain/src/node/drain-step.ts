import { checkClient, checkDuration } from '@keelson/core/toolkit';
import { describeDrain, type DrainError } from '../drain-error.ts';
import type { DrainReport } from '../report.ts';
import type { DrainClient, DrainOptions } from '../options.ts';
import { attemptDrain } from './run-drain.ts';

export interface DrainStepOptions extends DrainOptions {
  /** How long this step works. Default 5,000. `timeoutMs` counts from the first step. */
  forMs?: number | undefined;
}

export interface DrainStepResult {
  /** The node is drained. With `ignoreMissing`, also if it does not exist. */
  done: boolean;
  /** The pods that this step saw. */
  report: DrainReport;
  /** A summary of the drain's progress, for a status condition. */
  message: string;
  /** When to take the next step. Absent once it is done. */
  requeueAfterMs?: number;
  /** What `drainNode` would have rejected with. Surges were rolled back, and the next step retries. */
  error?: DrainError;
}

const DEFAULT_STEP_MS = 5000;
const REQUEUE_MS = 1000;
const REQUEUE_AFTER_ERROR_MS = 10_000;

/**
 * Works on a drain for a bounded time, for a reconciler that requeues. It has the defaults, options and guarantees
 * of `drainNode`, but running out of time is not an error: nothing is undone, and the next step resumes, even in
 * another process. It rejects only for invalid arguments or, on abort, with `signal.reason`.
 *
 * @example
 * const { done, message, requeueAfterMs } = await drainStep(client, 'worker-1', { signal });
 * if (!done) return { requeueAfterMs };
 */
export async function drainStep(
  client: DrainClient,
  nodeName: string,
  options: DrainStepOptions = {},
): Promise<DrainStepResult> {
  checkClient(client);
  const { forMs: stepMs = DEFAULT_STEP_MS } = options;
  checkDuration('forMs', stepMs);
  if (stepMs === 0) throw new RangeError('forMs must be greater than 0.');
  const { report, error } = await attemptDrain(client, nodeName, options, { stepMs });
  if (error)
    return { done: false, report, message: error.message, requeueAfterMs: REQUEUE_AFTER_ERROR_MS, error };
  if (report.drained)
    return {
      done: true,
      report,
      message: `Node ${nodeName} ${report.nodeDeleted ? 'does not exist' : 'is drained'}.`,
    };
  const message = describeDrain(`Node ${nodeName} is being drained.`, report);
  return { done: false, report, message, requeueAfterMs: REQUEUE_MS };
}
