// Loaded into each operator of a fault run, to report its live heap. On request it leaks, to show that the check can fail.
import { connect } from 'node:net';

const leaked: unknown[] = [];
const leakToPort = Number(process.env['SOAK_LEAK_TO_PORT']);
// A full collection is costly, so samples are rare unless they are to show a leak quickly.
const intervalMs = leakToPort ? 1000 : 4000;

setInterval(() => {
  if (leakToPort && leaked.length < 1000) {
    leaked.push(Array.from({ length: 500_000 }, Math.random));
    for (let count = 0; count < 15; count++)
      leaked.push(connect(leakToPort, '127.0.0.1').on('error', () => {}));
  }
  globalThis.gc?.();
  process.send?.(process.memoryUsage().heapUsed / 2 ** 20);
}, intervalMs).unref();

// An operator must not outlive a fault run that is killed.
process.on('disconnect', () => process.exit(1));
