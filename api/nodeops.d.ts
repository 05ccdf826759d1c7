import { V1Node, V1NodeCondition, V1Taint } from "@kubernetes/client-node";
import { Abortable, Backoff, WriteResult, KubeClient, ObjectInput } from "@keelson/core";
declare function cloneAndAddCondition(conditions: readonly V1NodeCondition[] | null | undefined, condition: V1NodeCondition): V1NodeCondition[];
declare function addOrUpdateCondition(node: V1Node, condition: V1NodeCondition): V1Node;
interface NodeWriteOptions extends Abortable {
    backoff?: Backoff | undefined;
}
interface NodeWriteResult extends WriteResult<V1Node | undefined> {
    node: V1Node | undefined;
}
declare const nodeBackoff: Readonly<Backoff>;
declare function getNodeCondition(client: Pick<KubeClient, "get">, nodeName: string, type: string, { signal }?: Abortable): Promise<V1NodeCondition | undefined>;
declare function addOrUpdateConditionsOnNode(client: Pick<KubeClient, "get" | "patch">, nodeName: string, conditions: ObjectInput<V1NodeCondition | V1NodeCondition[]>, options?: NodeWriteOptions): Promise<NodeWriteResult>;
declare function removeConditionFromNode(client: Pick<KubeClient, "get" | "patch">, nodeName: string, type: string, options?: NodeWriteOptions): Promise<NodeWriteResult>;
declare function updateNodeConditions(client: Pick<KubeClient, "patch">, nodeName: string, oldNode: V1Node, newNode: V1Node, { signal, backoff }?: NodeWriteOptions): Promise<NodeWriteResult>;
interface RemoveTaintOptions extends NodeWriteOptions {
    node?: V1Node | undefined;
}
declare function addOrUpdateTaintOnNode(client: Pick<KubeClient, "get" | "patch">, nodeName: string, taints: ObjectInput<V1Taint | V1Taint[]>, options?: NodeWriteOptions): Promise<NodeWriteResult>;
declare function removeTaintOffNode(client: Pick<KubeClient, "get" | "patch">, nodeName: string, taints: ObjectInput<V1Taint | V1Taint[]>, { node, ...options }?: RemoveTaintOptions): Promise<NodeWriteResult>;
declare function patchNodeTaints(client: Pick<KubeClient, "get" | "patch">, nodeName: string, oldNode: V1Node, newNode: V1Node, options?: NodeWriteOptions): Promise<NodeWriteResult>;
declare function updateNodeTaints(client: Pick<KubeClient, "get" | "update">, nodeName: string, oldNode: V1Node, newNode: V1Node, options?: NodeWriteOptions): Promise<NodeWriteResult>;
type Taints = readonly V1Taint[] | null | undefined;
interface TaintChange {
    taints: V1Taint[];
    changed: boolean;
}
declare function taintExists(taints: Taints, taint: Pick<V1Taint, "key" | "effect">): boolean;
declare function addOrUpdateTaint(taints: Taints, taint: V1Taint): TaintChange;
declare function removeTaint(taints: Taints, taint: Pick<V1Taint, "key" | "effect">): TaintChange;
export {
    addOrUpdateCondition,
    addOrUpdateConditionsOnNode,
    addOrUpdateTaint,
    addOrUpdateTaintOnNode,
    cloneAndAddCondition,
    getNodeCondition,
    nodeBackoff,
    patchNodeTaints,
    removeConditionFromNode,
    removeTaint,
    removeTaintOffNode,
    taintExists,
    updateNodeConditions,
    updateNodeTaints
};
export type {
    NodeWriteOptions,
    NodeWriteResult,
    RemoveTaintOptions,
    TaintChange
};
