import { untilAborted, withDeadline } from '@keelson/core/toolkit';
import type { Access } from '../access/access.ts';
import { openFrontend } from '../proxy/frontend.ts';
import { Gateway, type GatewayContext } from './gateway.ts';
import type { ExploreOptions } from './options.ts';
import { removeObjects } from './raw-objects.ts';

const STOP_TIMEOUT_MS = 45_000;

interface SupervisorContext extends GatewayContext {
  readonly env: Pick<Access, 'kubeconfigPath'>;
  readonly namespace: string;
  readonly start: ExploreOptions['start'];
  /** `start` threw while the operator should have been running. */
  readonly onThrow: (error: unknown) => void;
  /** Called at each start. `crash` resolves once nothing more of that start can land. */
  readonly onStart: (crash: () => Promise<void>) => void;
  /** Runs between a crash and the next start. */
  readonly whileDown: () => Promise<void>;
}

/** Runs the operator until the run's signal aborts, and starts it again after each crash. */
export async function superviseOperator(context: SupervisorContext): Promise<void> {
  while (!context.signal.aborted) {
    await runUntilCrash(context);
    // The next leader would have to wait for the Lease to expire.
    for (const lease of context.footprint.leases) await removeObjects(context.admin, lease);
    if (!context.signal.aborted) await context.whileDown();
  }
}

async function runUntilCrash(context: SupervisorContext): Promise<void> {
  const { env, namespace, activity } = context;
  let onCrash = (): void => {};
  const crashed = new Promise<void>((resolve) => (onCrash = resolve));
  const crash = (): Promise<void> => {
    activity.expectStart();
    onCrash();
    return gateway.cutOff();
  };
  const gateway: Gateway = new Gateway(context, () => void crash());
  context.onStart(crash);
  const frontend = await openFrontend(env, namespace, gateway.handle);
  const life = new AbortController();
  const start = async (): Promise<unknown> =>
    context.start({ ...frontend.access, namespace, signal: life.signal });
  const running = activity.reconciles
    .follow(start, life.signal)
    .catch((error: unknown) => life.signal.aborted || context.onThrow(error));
  await untilAborted(crashed, context.signal).catch(() => {});
  await gateway.cutOff();
  life.abort();
  await frontend.close();
  await withDeadline({ timeoutMs: STOP_TIMEOUT_MS, onTimeout: throwNotStopped }, (signal) =>
    untilAborted(running, signal),
  );
}

function throwNotStopped(): never {
  throw new Error(
    `start was still running ${STOP_TIMEOUT_MS / 1000} s after its signal aborted. ` +
      'Stop the operator on that signal; for a program, use SIGKILL.',
  );
}
