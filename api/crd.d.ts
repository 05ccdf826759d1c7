export { UnsafeUpgradeError, UpgradeProblem, checkUpgrade } from "@keelson/core/toolkit";
import { V1CustomResourceDefinition } from "@kubernetes/client-node";
import { KubeObject, Resource, Abortable, KubeClient } from "@keelson/core";
interface Condition {
    type: string;
    status: "True" | "False" | "Unknown";
    reason: string;
    message: string;
    observedGeneration?: number | undefined;
    lastTransitionTime: string;
}
interface Rule {
    rule: string;
    message?: string | undefined;
    messageExpression?: string | undefined;
    fieldPath?: string | undefined;
    reason?: "FieldValueInvalid" | "FieldValueForbidden" | "FieldValueRequired" | "FieldValueDuplicate" | undefined;
    optionalOldSelf?: boolean | undefined;
}
type Marker = Record<`x-${string}`, unknown>;
declare function immutable(): Marker;
declare function rule(expression: string, message?: string | Omit<Rule, "rule">): Marker;
declare function listKeys(...fields: string[]): Marker;
interface Schema<Input = unknown, Output = Input> {
    readonly "~standard": {
        readonly vendor: string;
        readonly types?: {
            readonly input: Input;
            readonly output: Output;
        } | undefined;
        readonly validate: (value: unknown) => unknown;
        readonly jsonSchema: {
            readonly input: (options: {
                readonly target: "draft-2020-12";
                readonly libraryOptions?: Record<string, unknown> | undefined;
            }) => Record<string, unknown>;
        };
    };
}
interface Column {
    name: string;
    jsonPath: string;
    type?: "string" | "integer" | "number" | "boolean" | "date" | undefined;
    description?: string | undefined;
    priority?: number | undefined;
}
interface VersionDefinition {
    spec: Schema;
    status?: Schema | undefined;
    conditions?: boolean | undefined;
    columns?: readonly Column[] | undefined;
    scale?: {
        specReplicasPath: string;
        statusReplicasPath: string;
        labelSelectorPath?: string | undefined;
    } | undefined;
    rules?: readonly Rule[] | undefined;
    selectableFields?: readonly string[] | undefined;
    description?: string | undefined;
    served?: boolean | undefined;
    deprecated?: boolean | string | undefined;
}
interface ResourceDefinition<Versions = Readonly<Record<string, VersionDefinition>>, Storage = string, Namespaced extends boolean = boolean> {
    group: string;
    kind: string;
    plural: string;
    namespaced?: Namespaced | undefined;
    storage?: Storage | undefined;
    versions: Versions;
    shortNames?: readonly string[] | undefined;
    categories?: readonly string[] | undefined;
}
interface CrdOptions {
    conversion?: {
        service: {
            namespace: string;
            name: string;
            port?: number | undefined;
        };
    } | {
        url: string;
    } | undefined;
}
declare function crdFor(resource: {
    readonly definition: ResourceDefinition;
}, { conversion }?: CrdOptions): V1CustomResourceDefinition;
type SchemaType<S, Side extends "input" | "output"> = S extends Schema ? NonNullable<S["~standard"]["types"]>[Side] : unknown;
type CustomObject<V extends VersionDefinition, Side extends "input" | "output"> = KubeObject & ([
    Side,
    object
] extends [
    "input",
    SchemaType<V["spec"], Side>
] ? {
    spec?: SchemaType<V["spec"], Side> | undefined;
} : {
    spec: SchemaType<V["spec"], Side>;
}) & (V extends {
    status: Schema;
} | {
    conditions: true;
} ? {
    status?: (SchemaType<V["status"], Side> & (V extends {
        conditions: true;
    } ? {
        conditions?: Condition[] | undefined;
    } : unknown)) | undefined;
} : unknown);
interface VersionResource<T extends KubeObject = KubeObject, Input = T, Namespaced extends boolean = boolean> extends Resource<T> {
    readonly namespaced: Namespaced;
    readonly inputType?: Input;
    parse(object: Input): T;
}
interface CustomResource<Versions extends Record<keyof Versions, VersionDefinition>, Storage extends keyof Versions, Namespaced extends boolean = boolean> extends VersionResource<CustomObject<Versions[Storage], "output">, CustomObject<Versions[Storage], "input">, Namespaced> {
    readonly versions: {
        readonly [Name in keyof Versions]: VersionResource<CustomObject<Versions[Name], "output">, CustomObject<Versions[Name], "input">, Namespaced>;
    };
    readonly definition: ResourceDefinition & {
        storage: Storage;
    };
}
type ObjectOf<R extends Resource> = NonNullable<R["objectType"]>;
declare function defineCustomResource<const Versions extends Record<keyof Versions, VersionDefinition>, Storage extends keyof Versions & string = keyof Versions & string, Namespaced extends boolean = true>(definition: ResourceDefinition<Versions, Storage, Namespaced>): CustomResource<Versions, Storage, NoInfer<Namespaced>>;
declare function resourceRequirements(): Marker;
declare function podTemplate(): Marker;
interface TypesOptions {
    importFrom?: string | undefined;
}
declare function typesFor(crds: KubeObject | readonly KubeObject[], { importFrom }?: TypesOptions): string;
interface InstallCrdOptions extends CrdOptions, Abortable {
    allowDataLoss?: boolean | undefined;
    fieldManager?: string | undefined;
    force?: boolean | undefined;
    timeoutMs?: number | undefined;
}
type Client$1 = Pick<KubeClient, "get" | "patch" | "request">;
declare function installCrd(client: Client$1, resource: {
    readonly definition: ResourceDefinition;
}, options?: InstallCrdOptions): Promise<V1CustomResourceDefinition>;
interface MigrationProgress {
    done: number;
    total: number;
}
interface MigrateStorageOptions extends Abortable {
    onProgress?: ((progress: MigrationProgress) => unknown) | undefined;
    timeoutMs?: number | undefined;
}
type Client = Pick<KubeClient, "get" | "patch" | "request">;
declare function migrateStorage(client: Client, resource: Resource, options?: MigrateStorageOptions): Promise<MigrationProgress>;
export {
    crdFor,
    defineCustomResource,
    immutable,
    installCrd,
    listKeys,
    migrateStorage,
    podTemplate,
    resourceRequirements,
    rule,
    typesFor
};
export type {
    Column,
    Condition,
    CrdOptions,
    CustomObject,
    CustomResource,
    InstallCrdOptions,
    Marker,
    MigrateStorageOptions,
    MigrationProgress,
    ObjectOf,
    ResourceDefinition,
    Rule,
    Schema,
    SchemaType,
    TypesOptions,
    VersionDefinition,
    VersionResource
};
