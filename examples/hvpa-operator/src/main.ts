import { HvpaReconciler } from '@keelson/hvpa';
import { runOperator } from '../../support/run-operator.ts';
import { readFlags } from './flags.ts';

const flags = () => readFlags(process.argv.slice(2));

await runOperator(
  'hvpa-controller',
  (manager) => {
    const { enableDetailedMetrics } = flags();
    return new HvpaReconciler({ client: manager.client, enableDetailedMetrics }).setupWithManager(manager);
  },
  () => flags().sharedArgs,
);
