import type { Wire } from '../../wire.ts';
import type { DryRunAction } from '../action.ts';

/** Knows the objects whose every field one manager has applied. Only for those is the next apply a plain replacement. */
export class ApplyLedger {
  readonly #soleManagers = new WeakMap<Wire, string | undefined>();

  isSoleManager({ fieldManager, subresource }: DryRunAction, object: Wire): boolean {
    return fieldManager !== undefined && !subresource && this.#soleManagers.get(object) === fieldManager;
  }

  noteCreation({ fieldManager }: DryRunAction, object: Wire): void {
    this.#soleManagers.set(object, fieldManager);
  }

  noteChange({ patch, subresource }: DryRunAction, before: Wire, after: Wire): void {
    if (patch?.type === 'apply' || subresource === 'status')
      this.#soleManagers.set(after, this.#soleManagers.get(before));
  }
}
