import { runOperator } from '../../support/run-operator.ts';
import { addCloneSetController } from './controller.ts';

await runOperator('cloneset-controller', addCloneSetController);
