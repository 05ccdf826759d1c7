export { checkUpgrade, UnsafeUpgradeError, type UpgradeProblem } from '@keelson/core/toolkit';
export type { Condition } from './conditions.ts';
export { crdFor, type CrdOptions } from './crd-for.ts';
export {
  type CustomObject,
  type CustomResource,
  defineCustomResource,
  type ObjectOf,
  type SchemaType,
  type VersionResource,
} from './define-custom-resource.ts';
export type { Column, ResourceDefinition, VersionDefinition } from './definition.ts';
export { podTemplate, resourceRequirements } from './schema/kubernetes-types.ts';
export { immutable, listKeys, type Marker, type Rule, rule } from './schema/markers.ts';
export type { Schema } from './schema/standard-schema.ts';
export { typesFor, type TypesOptions } from './types/types-for.ts';
export { installCrd, type InstallCrdOptions } from './upgrade/install-crd.ts';
export {
  migrateStorage,
  type MigrateStorageOptions,
  type MigrationProgress,
} from './upgrade/migrate-storage.ts';
