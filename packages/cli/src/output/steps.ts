import { formatKey } from '@keelson/core';
import { printable } from '@keelson/core/toolkit';
import type { DrainEvent, FleetEvent, NodePhase, PodReport, UnsettledWorkload } from '@keelson/drain';

const PHASES: Record<NodePhase, string> = {
  checking: 'checking whether it may go',
  draining: 'draining',
  hook: 'running the command',
  recovering: 'waiting for the node to come back',
  replacing: 'waiting for a new node',
  settling: 'waiting for its workloads',
};

export function describePhase(phase: NodePhase): string {
  return PHASES[phase];
}

export function describePod(pod: PodReport, elapsed?: string): string {
  const note = noteOn(pod);
  // "pending" would read as the pod's phase. Nor is an eviction certain: the drain may be ending.
  const state = pod.state === 'pending' ? 'not evicted yet' : pod.state;
  return `${formatKey(pod)} ${state}${elapsed ? ` for ${elapsed}` : ''}${note && ` (${note})`}`;
}

export function describeUnsettled(workload: UnsettledWorkload): string {
  const { kind, available, wanted, message } = workload;
  return `${kind} ${formatKey(workload)} has ${available} of ${wanted} available${message ? `: ${message}` : ''}`;
}

export function describeDrainStep(event: DrainEvent): string[] {
  switch (event.type) {
    case 'started':
      return event.pods.filter(({ state }) => state !== 'pending').map((pod) => describePod(pod));
    case 'pod':
      return event.pod.state === 'pending' && !noteOn(event.pod) ? [] : [describePod(event.pod)];
    case 'waiting':
      return [
        printable(
          `waiting for ${event.for}: ${event.names.join(', ')}${event.message ? `: ${event.message}` : ''}`,
        ),
      ];
    case 'retrying':
      return [`retrying: ${event.message}`];
    case 'finished':
      return [
        `${event.report.drained ? 'drained' : 'not drained'} after ${(event.report.durationMs / 1000).toFixed(1)} s`,
        // After Ctrl-C nothing else tells that a clean-up step failed.
        ...event.report.warnings.map((warning) => `warning: ${warning}`),
      ];
    default:
      return [event.type.replace('-', ' ')];
  }
}

/** Whole lines, with the node's name where there is one. */
export function describeFleetStep(event: FleetEvent, isInterrupted: boolean): string[] {
  switch (event.type) {
    case 'phase':
      return (event.unsettled?.map(describeUnsettled) ?? [describePhase(event.phase)]).map(
        (line) => `${event.node}: ${line}`,
      );
    case 'node-finished': {
      const { node, outcome, skipped, message, replacedBy } = event.result;
      if (skipped) return [`${node}: skipped. ${printable(message ?? '')}`];
      const done = replacedBy ? `replaced by ${replacedBy}` : 'done';
      return [`${node}: ${outcome === 'drained' ? done : isInterrupted ? 'interrupted' : outcome}`];
    }
    case 'waiting':
      return [event.message];
    default:
      return [];
  }
}

/** Its message says only why it is not surged, and its workload stays up all the same. */
function isRoutine({ state, noSurge, downtime }: PodReport): boolean {
  const mayGoDown = downtime === 'brief' || downtime === 'lasting';
  return (
    noSurge !== undefined && !mayGoDown && !['refused', 'failed', 'blocked', 'unconfirmed'].includes(state)
  );
}

function noteOn(pod: PodReport): string {
  const { state, budgets, bypassedBudgets, message, warning, surged, pendingPod } = pod;
  const pending = pendingPod ? `; ${pendingPod.name} is Pending: ${pendingPod.message}` : '';
  if (budgets.length > 0) return `by budget ${budgets.join(', ')}${pending}`;
  if (bypassedBudgets.length > 0) return `bypassed budget ${bypassedBudgets.join(', ')}`;
  if (state === 'replacing') return `new pod not Ready yet${pending}`;
  const note = isRoutine(pod) ? undefined : message;
  return note ?? warning ?? (surged && state !== 'terminating' ? 'its replacement was Ready first' : '');
}
