import { runOperator } from '@keelson/runtime';
import { readFlags } from './flags.ts';
import { hvpaOperator } from './operator.ts';

const { enableDetailedMetrics, args } = readFlags(process.argv.slice(2));
await runOperator(hvpaOperator({ enableDetailedMetrics }), { args });
