import { runOperator } from '../../support/run-operator.ts';
import { MaintenanceReconciler } from './reconciler.ts';

await runOperator('node-maintenance-operator', (manager) =>
  new MaintenanceReconciler(manager).addController(),
);
