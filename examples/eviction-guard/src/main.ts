import { runOperator } from '@keelson/runtime';
import { operator } from './operator.ts';

await runOperator(operator);
