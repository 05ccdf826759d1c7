import { printable } from '@keelson/core/toolkit';
import type { DrainEvent, FleetEvent } from '@keelson/drain';
import { LiveDisplay } from './live-display.ts';
import type { Screen } from './screen.ts';
import { describeDrainStep, describeFleetStep } from './steps.ts';

export interface Progress {
  onDrain: (event: DrainEvent) => void;
  onFleet: (event: FleetEvent) => void;
  close: () => void;
}

/** A display that redraws itself on a terminal, and one line per step anywhere else. `signal` is the run's own. */
export function showProgress(screen: Screen, title: string, signal: AbortSignal): Progress {
  if (screen.isTerminal) return new LiveDisplay(screen, title);
  return {
    onDrain: (event) =>
      screen.print(describeDrainStep(event).map((line) => printable(`${event.node}: ${line}`))),
    onFleet: (event) => screen.print(describeFleetStep(event, signal.aborted).map(printable)),
    close: () => {},
  };
}
