import type { KubeObject } from '@keelson/core';
import { printable } from '@keelson/core/toolkit';
import { listAt, recordAt, textAt } from '../wire.ts';

const LONGEST_DESCRIPTION = 1000;

/** One line on where an object stands. It draws only on `status` and the life cycle, so never on a Secret's data. */
export function describeState(object: KubeObject | undefined): string {
  if (!object) return 'it does not exist';
  const { generation, deletionTimestamp, finalizers } = object.metadata ?? {};
  const facts = [
    deletionTimestamp && `terminating${finalizers?.length ? ` (finalizers ${finalizers.join(', ')})` : ''}`,
    generation && `generation ${generation}`,
    ...Object.entries(recordAt(object, 'status'))
      .filter(([field, value]) => typeof value === 'number' || field === 'phase')
      .map(([field, value]) => `${field} ${String(value)}`),
    ...listAt(object, 'status', 'conditions').map(describeCondition),
  ];
  return printable(facts.filter(Boolean).join(', ').slice(0, LONGEST_DESCRIPTION)) || 'it exists';
}

function describeCondition(condition: unknown): string {
  const why = [textAt(condition, 'reason'), textAt(condition, 'message')].filter(Boolean).join(': ');
  return `${textAt(condition, 'type')}=${textAt(condition, 'status')}${why && ` (${why})`}`;
}
