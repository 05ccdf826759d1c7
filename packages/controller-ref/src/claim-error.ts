import type { KubeObject } from '@keelson/core';
import { brandError, messageOf } from '@keelson/core/toolkit';

/** `claim` failed to adopt or release some objects. It handled all the others, so act on `claimed` or retry later. */
export class ClaimError<T extends KubeObject = KubeObject> extends AggregateError {
  static {
    brandError(this, 'ClaimError');
  }

  /** The objects that the controller is known to own. */
  declare readonly claimed: T[];
  /** What went wrong. An error that stopped many objects, such as an `AdoptionRefusedError`, is listed once. */
  declare readonly errors: unknown[];

  constructor(claimed: T[], errors: readonly unknown[]) {
    const count = `${errors.length} ${errors.length === 1 ? 'object' : 'objects'}`;
    super(new Set(errors), `Could not adopt or release ${count}: ${messageOf(errors[0])}`);
    // Not enumerable, or logging the error would print whole objects, which may be Secrets.
    Object.defineProperty(this, 'claimed', { value: claimed });
  }
}
