import { loadManifests } from '@keelson/apiclient';
import { Nodes } from '@keelson/core';
import type { Operator } from '@keelson/runtime';
import { addCloneSetController } from './controller.ts';

export const operator: Operator = {
  name: 'cloneset-controller',
  crds: await loadManifests(new URL('../crd.yaml', import.meta.url)),
  // To see which zone a pod is in.
  rules: [{ resource: Nodes, verbs: ['list', 'watch'] }],
  setup: addCloneSetController,
};
