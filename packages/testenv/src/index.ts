export type { Access } from './access/access.ts';
export type { UserOptions } from './access/users.ts';
export { type Binaries, findBinaries, type FindBinariesOptions } from './binaries/find-binaries.ts';
export type { RestartOptions } from './control-plane/control-plane.ts';
export type { ComponentArgs, Flags } from './control-plane/flags.ts';
export { getFreePort } from './control-plane/free-port.ts';
export { exploreFaults } from './explore/explore-faults.ts';
export type { ExploreOptions, ObserveContext, OperatorContext, ScenarioContext } from './explore/options.ts';
export type { ExploreProgress, ExploreReport, Fault, FaultFailure, FaultKind } from './explore/report.ts';
export type { ApplyOptions } from './manifests.ts';
export { loadManifests } from '@keelson/apiclient';
export type { NodeSpec, Readiness } from './nodes/node-status.ts';
export type { PodDelay } from './nodes/kubelet.ts';
export {
  type RebootOptions,
  type SimulatedNodes,
  simulateNodes,
  type SimulateNodesOptions,
} from './nodes/simulate-nodes.ts';
export { type FaultProxy, type HoldRule, startFaultProxy } from './proxy/fault-proxy.ts';
export type { ConnectionCounts } from './proxy/listener.ts';
export type { ErrorReply, FaultRule, ProxiedRequest, RequestMatch } from './proxy/rules.ts';
export { startTestEnv, type TestEnv, type TestEnvOptions } from './test-env.ts';
