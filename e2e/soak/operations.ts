import type { FaultProxy } from '@keelson/testenv';

/** Counts the requests that the code under test sends while faults can hit them. Lease traffic does not count. */
export class Operations {
  total = 0;
  writes = 0;
  readonly bySource: Record<string, number> = {};

  follow(source: string, proxy: FaultProxy): void {
    // The oldest rule sees every request. This one never matches.
    const when = ({ method, path }: { method: string; path: string }): boolean => {
      if (path.includes('/leases')) return false;
      this.total++;
      if (method !== 'GET') this.writes++;
      this.bySource[source] = (this.bySource[source] ?? 0) + 1;
      return false;
    };
    proxy.delay({ when }, 0);
  }
}
