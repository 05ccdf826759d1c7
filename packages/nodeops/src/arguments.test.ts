import { describe, expect, it } from 'vitest';
import {
  addOrUpdateConditionsOnNode,
  addOrUpdateTaintOnNode,
  getNodeCondition,
  patchNodeTaints,
  removeConditionFromNode,
  removeTaintOffNode,
  updateNodeConditions,
  updateNodeTaints,
} from './index.ts';

const client = { get: () => Promise.reject(new Error('A request was sent.')) };
const taint = { key: 'a', effect: 'NoSchedule' };
const condition = { type: 'A', status: 'True' };
const node = {
  metadata: { name: 'n', uid: 'u', resourceVersion: '1' },
  spec: { taints: [taint] },
  status: { conditions: [condition] },
};

describe('before any request', () => {
  it.each([
    [{ ...taint, key: 'a b' }, '"a b" is not a valid taint key'],
    [{ effect: 'NoSchedule' }, 'undefined is not a valid taint key'],
    [{ key: 'a' }, 'The effect of taint "a" must be one of'],
    [{ ...taint, effect: 'noschedule' }, 'but is "noschedule"'],
    [{ ...taint, value: 'x/y' }, 'not a valid value for taint "a"'],
    [{ ...taint, timeAdded: 'soon' }, 'timeAdded of taint "a"'],
    [{ ...taint, timeAdded: 5 }, 'timeAdded of taint "a"'],
    ['a:NoSchedule', 'must contain only objects'],
  ])('the taint %j is refused', async (bad, message) => {
    const newNode = { spec: { taints: [taint, bad] } };
    await expect(addOrUpdateTaintOnNode(client, 'n', [taint, bad])).rejects.toThrow(message);
    await expect(removeTaintOffNode(client, 'n', bad)).rejects.toThrow(message);
    await expect(patchNodeTaints(client, 'n', node, newNode)).rejects.toThrow(message);
    await expect(updateNodeTaints(client, 'n', node, newNode)).rejects.toThrow(message);
  });

  it.each([
    [{ status: 'True' }, "A condition's type must be a non-empty string"],
    [{ type: 'B', status: true }, 'The status of condition "B" must be'],
    [{ type: 'B', status: 'True', lastHeartbeatTime: new Date(NaN) }, 'lastHeartbeatTime of condition "B"'],
  ])('the condition %j is refused', async (bad, message) => {
    const newNode = { status: { conditions: [bad] } };
    await expect(addOrUpdateConditionsOnNode(client, 'n', bad)).rejects.toThrow(message);
    await expect(updateNodeConditions(client, 'n', node, newNode)).rejects.toThrow(message);
  });

  it('an empty condition type is refused', async () => {
    await expect(getNodeCondition(client, 'n', '')).rejects.toThrow("A condition's type");
    await expect(removeConditionFromNode(client, 'n', '')).rejects.toThrow("A condition's type");
  });

  it('a huge list is refused', async () => {
    await expect(addOrUpdateTaintOnNode(client, 'n', Array(1001).fill(taint))).rejects.toThrow(
      'at most 1000',
    );
  });

  it.each([patchNodeTaints, updateNodeTaints, updateNodeConditions])(
    '%o refuses an oldNode that is another node, or that was never read',
    async (write) => {
      await expect(write(client, 'other', node, {})).rejects.toThrow('oldNode must be node "other"');
      await expect(write(client, 'n', { metadata: { name: 'n' } }, {})).rejects.toThrow('resourceVersion');
    },
  );
});

describe('no request is sent', () => {
  it.each([addOrUpdateTaintOnNode, removeTaintOffNode, addOrUpdateConditionsOnNode])(
    'by %o for an empty list',
    async (write) => {
      expect(await write(client, 'n', [])).toEqual({ changed: false, outcome: 'unchanged' });
    },
  );

  it('for conditions that a shallow copy shares', async () => {
    const old = { ...node, status: { conditions: [] } };
    for (const copy of [{ ...old }, { ...old, status: { ...old.status } }])
      await expect(updateNodeConditions(client, 'n', old, copy)).rejects.toThrow('structuredClone');
  });

  it.each([patchNodeTaints, updateNodeTaints, updateNodeConditions])(
    'by %o for equal nodes',
    async (write) => {
      expect(await write(client, 'n', node, structuredClone(node))).toEqual({
        node,
        object: node,
        changed: false,
        outcome: 'unchanged',
      });
    },
  );
});
