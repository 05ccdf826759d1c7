// `node run-example.ts [flags] <example>`: an example operator that gives up on a lease or a watch sooner.
import { runOperator } from '@keelson/runtime';

const { operator } = await import(`../../examples/${process.argv.pop()}/src/operator.ts`);
const leaderElection = { leaseDurationMs: 7000, renewDeadlineMs: 5000, retryPeriodMs: 500 };
await runOperator(
  { ...operator, leaderElection, idleTimeoutMs: 8000 },
  { timeoutMs: Number(process.env['REQUEST_TIMEOUT_MS']) || undefined },
);
