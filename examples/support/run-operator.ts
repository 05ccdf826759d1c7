import { parseArgs } from 'node:util';
import { createClient, loadKubeConfig } from '@keelson/core';
import { Manager } from '@keelson/runtime';
import { pino } from 'pino';

const FLAGS = {
  kubeconfig: { type: 'string' },
  namespace: { type: 'string' },
  'leader-elect': { type: 'boolean' },
  'leader-elect-namespace': { type: 'string' },
  'lease-duration-ms': { type: 'string' },
  'renew-deadline-ms': { type: 'string' },
  'retry-period-ms': { type: 'string' },
  'watch-idle-timeout-ms': { type: 'string' },
  'request-timeout-ms': { type: 'string' },
  'bind-address': { type: 'string', default: '127.0.0.1' },
  'metrics-port': { type: 'string' },
  'health-port': { type: 'string' },
  'log-level': { type: 'string', default: 'info' },
} as const;

/**
 * Builds a manager from the command line, lets `setUp` add controllers, and runs until SIGINT or SIGTERM.
 * An operator with flags of its own passes `readArgs`, which returns the rest of the command line.
 */
export async function runOperator(
  name: string,
  setUp: (manager: Manager) => unknown,
  readArgs: () => string[] = () => process.argv.slice(2),
): Promise<void> {
  const logger = pino({ name });
  try {
    const { values: flags } = parseArgs({ args: readArgs(), options: FLAGS });
    logger.level = flags['log-level'];
    const listenOn = (port?: string) =>
      port ? { host: flags['bind-address'], port: Number(port) } : undefined;

    const kubeConfig = await loadKubeConfig({ path: flags.kubeconfig });
    const ownNamespace = kubeConfig.getContextObject(kubeConfig.getCurrentContext())?.namespace ?? 'default';

    const manager = new Manager({
      client: createClient(kubeConfig, {
        userAgent: name,
        timeoutMs: toNumber(flags['request-timeout-ms']),
        logger,
      }),
      namespace: flags.namespace,
      idleTimeoutMs: toNumber(flags['watch-idle-timeout-ms']),
      leaderElection: flags['leader-elect']
        ? {
            namespace: flags['leader-elect-namespace'] ?? ownNamespace,
            name,
            leaseDurationMs: toNumber(flags['lease-duration-ms']),
            renewDeadlineMs: toNumber(flags['renew-deadline-ms']),
            retryPeriodMs: toNumber(flags['retry-period-ms']),
          }
        : undefined,
      metrics: listenOn(flags['metrics-port']),
      health: listenOn(flags['health-port']),
      logger,
    });
    await setUp(manager);

    const stop = new AbortController();
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => stop.abort());
    await manager.run({ signal: stop.signal });
  } catch (error) {
    logger.fatal(error);
    // Exit at once: after a lost lease, nothing of this process may go on working.
    process.exit(1);
  }
}

function toNumber(flag: string | undefined): number | undefined {
  return flag === undefined ? undefined : Number(flag);
}
