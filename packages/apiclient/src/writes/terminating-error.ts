import { keyOf, type KubeObject, type Resource } from '@keelson/core';
import { brandError, describeObject, printable } from '@keelson/core/toolkit';

/** An object is being deleted, so what was asked has to wait until it is gone. */
export class TerminatingError extends Error {
  static {
    brandError(this, 'TerminatingError');
  }
}

export function stillTerminating(resource: Resource, live: KubeObject): TerminatingError {
  const finalizers = live.metadata?.finalizers?.join(', ');
  return new TerminatingError(
    `${describeObject(resource, keyOf(live))} is still terminating, and can be created only once it is gone.` +
      (finalizers ? ` Check its finalizers: ${printable(finalizers)}.` : ''),
  );
}
