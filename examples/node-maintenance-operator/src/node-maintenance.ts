import { defineResource, type KubeObject, type Resource } from '@keelson/core';
import type { Condition } from '@keelson/runtime';

/** Takes the node of the same name out of service, for as long as it exists. See crd.yaml. */
export interface NodeMaintenance extends KubeObject {
  spec?: {
    force?: boolean;
    deleteEmptyDirData?: boolean;
  };
  status?: {
    remainingPods?: number;
    conditions?: Condition[];
  };
}

export const NodeMaintenances: Resource<NodeMaintenance> = defineResource({
  apiVersion: 'examples.keelson.dev/v1',
  kind: 'NodeMaintenance',
  plural: 'nodemaintenances',
  namespaced: false,
});
