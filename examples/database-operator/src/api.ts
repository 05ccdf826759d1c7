import { defineCustomResource, immutable, type ObjectOf } from '@keelson/crd';
import { z } from 'zod';

const version = z.literal([16, 17, 18]).meta(immutable()).describe('The major version of PostgreSQL.');
const size = z
  .string()
  .regex(/^[1-9][0-9]{0,5}(Mi|Gi|Ti)$/)
  .describe('Such as 10Gi. It can only grow.');
const objectName = z.string().min(1).max(253);
const className = objectName.meta(immutable()).describe("Default: the cluster's default StorageClass.");
const schedule = z.string().min(1).max(100).describe('When to dump the database, in cron format.');
const tlsSecret = objectName.describe(
  'A Secret with tls.crt and tls.key. A new certificate restarts the server.',
);
const monitoring = z.boolean().default(false).describe('Export metrics, with a PodMonitor for Prometheus.');

const shared = {
  status: z.object({
    host: z.string().optional().describe('Where clients connect, on port 5432.'),
    passwordSecret: z.string().optional().describe('The Secret with the password of the user postgres.'),
  }),
  conditions: true,
  columns: [
    { name: 'Version', jsonPath: '.spec.version' },
    { name: 'Ready', jsonPath: '.status.conditions[?(@.type=="Ready")].status' },
    { name: 'Reason', jsonPath: '.status.conditions[?(@.type=="Ready")].reason' },
  ],
  rules: [
    {
      rule: "self.metadata.name.matches('^[a-z]([-a-z0-9]{0,38}[a-z0-9])?$')",
      message: 'the name must start with a letter, and have at most 40 letters, digits and hyphens',
    },
  ],
} as const;

export const Databases = defineCustomResource({
  group: 'examples.keelson.dev',
  kind: 'Database',
  plural: 'databases',
  storage: 'v1',
  versions: {
    v1: {
      ...shared,
      spec: z.object({
        version,
        storage: z.object({ size, className: className.optional() }),
        backup: z.object({ schedule }).optional().describe('Give {} to get a nightly schedule.'),
        tls: z.object({ secretName: tlsSecret }).optional(),
        monitoring,
        deletionPolicy: z
          .enum(['Retain', 'Delete'])
          .default('Retain')
          .describe('Whether the data, backups and password outlive the Database.'),
      }),
    },
    v1alpha1: {
      ...shared,
      deprecated: true,
      spec: z.object({
        version,
        size,
        storageClass: className.optional(),
        backupSchedule: schedule.optional(),
        tlsSecret: tlsSecret.optional(),
        monitoring,
        keepData: z.boolean().default(true),
      }),
    },
  },
});

export type Database = ObjectOf<typeof Databases>;
