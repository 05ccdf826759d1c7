export { getControllerOf } from '@keelson/core';
export {
  BaseControllerRefManager,
  type BaseControllerRefManagerOptions,
  type ClaimHandlers,
} from './base-controller-ref-manager.ts';
export { AdoptionRefusedError, type CanAdopt, recheckDeletionTimestamp } from './can-adopt.ts';
export { ClaimError } from './claim-error.ts';
export {
  type ClaimOptions,
  ControllerRefManager,
  type ControllerRefManagerOptions,
} from './controller-ref-manager.ts';
export {
  AlreadyOwnedError,
  type ControllerReferenceOptions,
  isControlledBy,
  setControllerReference,
} from './owner-references.ts';
