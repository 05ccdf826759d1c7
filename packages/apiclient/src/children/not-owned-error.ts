import { brandError } from '@keelson/core/toolkit';

/** An object has the name of a child, but no controller. It may be a user's, so it was left as it is. */
export class NotOwnedError extends Error {
  static {
    brandError(this, 'NotOwnedError');
  }
}
