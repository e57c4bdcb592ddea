// The whole API between main and the window. It is private: both ends ship together.
import { oc, type } from '@orpc/contract';
import { z } from 'zod';
import type { SourceFile } from '../userdata/source.ts';
import { nameSchema, placementSchema, presetSchema } from './clouds.ts';
import type { AccountView, ApiRequest, Catalog, Preset, Swept } from './clouds.ts';
import { draftSchema, locationSchema, namedBytesSchema, pathSchema, pickSchema } from './documents.ts';
import type { DecodedView, Draft, NamedBytes, Opened, Saved } from './documents.ts';
import { whereSchema } from './fleets.ts';
import type { Browsed, TemplateDiff } from './fleets.ts';
import { CLOUD_IDS, MAX_COUNT } from './launch-terms.ts';
import { launchSchema, waitSchema } from './launch.ts';
import { MAX_ROWS_PER_READ, logViewSchema } from './logs.ts';
import type { LogHit, LogRow } from './logs.ts';
import { previewRequestSchema } from './preview.ts';
import type { Preview } from './preview.ts';
import { bytesSchema, projectSchema, userDataSchema } from './project.ts';
import { LOG_SOURCES } from './run-terms.ts';
import { teachContract } from './teach-api.ts';
import type {
  AppInfo,
  DoctorCheck,
  FolderListing,
  Polled,
  RunListing,
  RunView,
  SandboxForm,
} from './views.ts';
import { windowContract } from './window.ts';

const count = z.number().int().nonnegative();
const byId = z.object({ id: z.string() });
const tag = z.string().nullable();
const address = z.string().optional();
const provider = z.enum(CLOUD_IDS);
const byAccount = z.object({ provider, name: nameSchema });
const launchRequest = z.object({ userData: userDataSchema, options: launchSchema });
/** What a destroy had to leave, and why. */
const kept = z.array(z.string());
const terminalSize = { columns: count.max(2000), rows: count.max(2000) };

const attachSchema = z.object({
  /** As a hosts file has them: one a line. */
  hosts: z.string().min(1),
  keyFile: pathSchema.optional(),
  passphrase: z.string().optional(),
  expected: userDataSchema.optional(),
  options: waitSchema,
});

export const contract = {
  ...teachContract,
  info: oc.output(type<AppInfo>()),
  editorSchema: oc.output(type<object>()),
  doctor: oc.output(type<DoctorCheck[]>()),
  preview: oc.input(previewRequestSchema).output(type<Preview>()),
  decode: oc.input(namedBytesSchema).output(type<DecodedView>()),

  window: windowContract,

  draft: {
    load: oc.output(type<{ draft: Draft | null; problem: string | null }>()),
    save: oc.input(draftSchema),
  },

  files: {
    pick: oc.input(pickSchema).output(type<string | null>()),
    list: oc.input(z.object({ path: z.string() })).output(type<FolderListing>()),
    read: oc
      .input(z.object({ path: pathSchema, kind: z.enum(['user-data', 'log']) }))
      .output(type<NamedBytes>()),
    /** How a file begins, to tell what it is. Null if there is no such file or project. */
    peek: oc.input(z.object({ path: pathSchema })).output(z.string().nullable()),
    /** Waits until one of them is written, replaced or removed, and gives those that are missing. */
    watch: oc.input(z.object({ paths: z.array(pathSchema), tag })).output(type<Polled<string[]>>()),
    open: oc.input(z.object({ path: pathSchema, address })).output(type<Opened>()),
    openBytes: oc.input(namedBytesSchema.extend({ address })).output(type<Opened>()),
    save: oc
      .input(z.object({ project: projectSchema, location: locationSchema, overwrite: z.boolean() }))
      .output(type<Saved>()),
  },

  accounts: {
    list: oc.output(type<{ accounts: AccountView[]; problems: string[] }>()),
    /** Secrets travel this way only. `isStored` is false if there is no keychain to keep them. */
    add: oc
      .input(byAccount.extend({ values: z.record(z.string(), z.string()) }))
      .output(z.object({ label: z.string(), isStored: z.boolean() })),
    /** Gives who the API takes the credentials for. */
    test: oc.input(byAccount).output(z.string()),
    remove: oc.input(byAccount),
  },

  presets: {
    list: oc.output(type<Preset[]>()),
    save: oc.input(presetSchema),
    remove: oc.input(z.object({ name: nameSchema })),
  },

  clouds: {
    catalog: oc
      .input(
        placementSchema.pick({ account: true, region: true }).extend({ provider, isRefresh: z.boolean() }),
      )
      .output(type<Catalog>()),
    request: oc.input(launchRequest).output(type<{ request: ApiRequest; warnings: string[] }>()),
    strays: oc.output(type<Swept>()),
    destroyStray: oc
      .input(
        z.object({
          provider,
          account: nameSchema,
          region: placementSchema.shape.region.unwrap().nullable(),
          mark: z.string(),
        }),
      )
      .output(kept),
  },

  fleets: {
    /** Another look at something that Firstboot launched, with these steps. */
    revisit: oc.input(byId.extend({ options: waitSchema })).output(byId),
    browse: oc.input(whereSchema).output(type<Browsed>()),
    watchGroup: oc
      .input(
        attachSchema
          .omit({ hosts: true })
          .extend({ where: whereSchema, name: z.string().min(1), login: placementSchema }),
      )
      .output(byId),
    /** Without `yes`, growing throws its cost as `needs-consent`. */
    resize: oc.input(byId.extend({ size: count.max(MAX_COUNT), yes: z.boolean() })),
    update: oc.input(launchRequest.extend(byId.shape)).output(z.string()),
    openTemplate: oc
      .input(byId.extend({ where: whereSchema }))
      .output(type<{ files: SourceFile[]; problems: string[] }>()),
    diffTemplate: oc.input(launchRequest.extend(byId.shape)).output(type<TemplateDiff>()),
    saveTemplate: oc
      .input(launchRequest.extend({ name: z.string().min(1), from: z.string().optional() }))
      .output(z.string()),
    bakedImages: oc.output(type<SandboxForm['images']>()),
    /** False if the file exists and may not be overwritten. */
    exportTerraform: oc
      .input(launchRequest.extend({ path: pathSchema, overwrite: z.boolean() }))
      .output(z.boolean()),
  },

  runs: {
    list: oc.input(z.object({ tag })).output(type<Polled<{ runs: RunListing[]; problems: string[] }>>()),
    follow: oc.input(byId.extend({ tag })).output(type<Polled<RunView>>()),
    launch: oc.input(launchRequest).output(byId),
    resume: oc.input(byId),
    sshCommand: oc.input(byId).output(z.string()),
    attach: oc.input(attachSchema).output(byId),
    explain: oc
      .input(z.object({ logs: z.array(namedBytesSchema).min(1), userData: userDataSchema.optional() }))
      .output(byId),
    /** What was sent, or else what the guest holds. With `held`, always the latter. */
    files: oc.input(byId.extend({ held: z.boolean().default(false) })).output(type<SourceFile[]>()),
    stop: oc.input(byId),
    destroy: oc.input(byId).output(kept),
    forget: oc.input(byId),
  },

  logs: {
    /** `rowOf` is the row that shows a line, or else the nearest one before it. */
    measure: oc
      .input(logViewSchema.extend({ line: count.optional() }))
      .output(type<{ rows: number; rowOf: number }>()),
    read: oc
      .input(logViewSchema.extend({ row: count, count: count.max(MAX_ROWS_PER_READ) }))
      .output(type<LogRow[]>()),
    /** The next line that passes the filter, going round at the end. */
    find: oc
      .input(logViewSchema.extend({ after: count, direction: z.enum(['forward', 'backward']) }))
      .output(type<LogHit | null>()),
    /** False if the file exists and may not be overwritten. */
    save: oc
      .input(byId.extend({ source: z.enum(LOG_SOURCES), path: pathSchema, overwrite: z.boolean() }))
      .output(z.boolean()),
  },

  terminal: {
    open: oc.input(z.object({ runId: z.string(), ...terminalSize })).output(byId),
    /** Waits for output. Null once the shell has ended. */
    read: oc.input(byId).output(bytesSchema.nullable()),
    write: oc.input(byId.extend({ bytes: bytesSchema })),
    resize: oc.input(byId.extend(terminalSize)),
    close: oc.input(byId),
  },
};
