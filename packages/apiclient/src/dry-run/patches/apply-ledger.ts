import { formatKey, keyOf } from '@keelson/core';
import { appliedFieldsOf, entriesOf, unionOf } from '../../field-set.ts';
import { listAt, recordAt, textAt, type Wire } from '../../wire.ts';
import type { DryRunAction } from '../action.ts';

/** Who owns the fields of an object, as one manager sees it. */
export interface Ownership {
  mine: Wire | undefined;
  others: Wire;
  /** The server has recorded an owner for each field that was written, so a field without one is a default. */
  isComplete: boolean;
}

/** The fields that simulated applies have set. They are kept beside the objects, which tests compare whole. */
export class ApplyLedger {
  readonly #managersByObject = new Map<string, Map<string, Wire>>();

  ownershipOf(action: DryRunAction, object: Wire): Ownership {
    const { fieldManager = '', subresource } = action;
    const simulated = new Map(this.#managersByObject.get(idOf(action, object)));
    const mine = simulated.get(managerOf(action));
    simulated.delete(managerOf(action));
    const recorded = listAt(object, 'metadata', 'managedFields');
    const [myEntry] = entriesOf(object, fieldManager, 'Apply');
    const others = recorded.filter((entry) => entry !== myEntry).map((entry) => recordAt(entry, 'fieldsV1'));
    return {
      mine: mine ?? (subresource ? undefined : appliedFieldsOf(object, fieldManager)),
      others: unionOf([...others, ...simulated.values()]),
      isComplete: recorded.length > 0,
    };
  }

  note(action: DryRunAction, object: Wire, fields: Wire): void {
    const id = idOf(action, object);
    const managers = this.#managersByObject.get(id) ?? new Map<string, Wire>();
    this.#managersByObject.set(id, managers.set(managerOf(action), fields));
  }
}

function idOf({ resource }: DryRunAction, object: Wire): string {
  return [
    resource.apiVersion,
    resource.kind,
    formatKey(keyOf(object)),
    textAt(object, 'metadata', 'uid'),
  ].join(' ');
}

function managerOf({ fieldManager = '', subresource = '' }: DryRunAction): string {
  return `${subresource} ${fieldManager}`;
}
