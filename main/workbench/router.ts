// Ties each call of the contract to a service. The work is done elsewhere.
import { existsSync } from 'node:fs';
import { editorSchema } from '../../app/cloud-config/editor-schema.ts';
import { bytesSerializer } from '../../app/contract/bytes-serializer.ts';
import { CLOUD_IDS } from '../../app/contract/launch-terms.ts';
import type { Preferences } from '../../app/contract/window.ts';
import { CARRIERS } from '../../app/delivery/carriers.ts';
import { readHosts } from '../../app/fleet/hosts-file.ts';
import { TARGETS, TARGET_IDS } from '../../app/lint/targets.ts';
import { TEMPLATES } from '../../app/lint/templates.ts';
import { fromStoredBytes, toStoredBytes } from '../../app/run/stored-files.ts';
import { version } from '../../package.json';
import { loadCloud } from '../providers/registry.ts';
import { examineSandbox } from '../providers/sandbox/doctor.ts';
import { SANDBOX_FORM } from '../providers/sandbox/sandbox.ts';
import { startAttach } from '../runs/attach.ts';
import { recordExplanation } from '../runs/explain.ts';
import { startLaunch } from '../runs/launch.ts';
import { listRuns } from '../runs/list.ts';
import type { RunList } from '../runs/list.ts';
import { filesOfRun, unpacked } from '../runs/run-files.ts';
import { asCommandLine, sshArguments } from '../runs/ssh-command.ts';
import { api } from './calls.ts';
import { accounts, clouds, presets } from './cloud-calls.ts';
import { openBytes, openPath, peek, readUsersFile, saveDocument, usersPath } from './documents.ts';
import { loadDraft, saveDraft } from './draft.ts';
import { whenFilesChange } from './file-changes.ts';
import { fleets } from './fleet-calls.ts';
import { listFolder } from './folders.ts';
import { whenChanged } from './long-poll.ts';
import { teachCalls } from './teach-calls.ts';

export type { Caller } from './calls.ts';

export const RPC_OPTIONS = { customJsonSerializers: [bytesSerializer(toStoredBytes, fromStoredBytes)] };

const GATHER_MS_A_MEMBER = 2.5;

const files = {
  pick: api.files.pick.handler(({ input, context }) => context.native?.pickPath(input) ?? null),
  list: api.files.list.handler(({ input }) => listFolder(input.path)),
  read: api.files.read.handler(({ input, context }) =>
    readUsersFile(context.home, input.path, input.kind === 'log'),
  ),
  peek: api.files.peek.handler(({ input, context }) => peek(context.home, input.path)),
  watch: api.files.watch.handler(({ input, context }) =>
    whenFilesChange(input.paths, input.tag, context.signal),
  ),
  open: api.files.open.handler(({ input, context }) => openPath(context.home, input.path, input.address)),
  openBytes: api.files.openBytes.handler(({ input }) => openBytes(input, input.address)),
  save: api.files.save.handler(({ input, context }) =>
    saveDocument(context.home, input.project, input.location, input.overwrite),
  ),
};

const runs = {
  list: api.runs.list.handler(({ input, context }) => {
    const read = async (): Promise<RunList> => {
      const list = await listRuns(context.home, true);
      const existing = list.runs.filter(({ exists }) => exists).map(({ id }) => id);
      return { ...list, problems: [...list.problems, ...(context.keeper?.problems(existing) ?? [])] };
    };
    return whenChanged(read, input.tag, context.runs.listChanges, context.signal);
  }),
  follow: api.runs.follow.handler(async ({ input: { id, tag }, context }) => {
    const { members } = (await context.runs.recording(id)).state;
    // Among hundreds of members something is always changing, and each answer holds them all.
    const gatherMs = members.length * GATHER_MS_A_MEMBER;
    return whenChanged(() => context.runs.view(id), tag, context.runs.changes, context.signal, gatherMs);
  }),
  launch: api.runs.launch.handler(async ({ input, context }) => ({
    id: context.runs.adopt(await startLaunch(context.home, input)),
  })),
  resume: api.runs.resume.handler(({ input, context }) => context.runs.resume(input.id)),
  sshCommand: api.runs.sshCommand.handler(async ({ input, context }) =>
    asCommandLine(['ssh', ...(await sshArguments(context.home, input.id))]),
  ),
  attach: api.runs.attach.handler(async ({ input: { hosts, passphrase, ...request }, context }) => ({
    id: context.runs.adopt(
      await startAttach(context.home, {
        ...request,
        destinations: readHosts(hosts, 'Hosts'),
        askPassphrase: async () => passphrase,
      }),
    ),
  })),
  explain: api.runs.explain.handler(async ({ input, context }) => ({
    id: (await recordExplanation(context.home, input)).state.id,
  })),
  files: api.runs.files.handler(async ({ input, context }) => {
    const recording = await context.runs.recording(input.id);
    const held = input.held ? recording.heldData : null;
    return held === null
      ? filesOfRun(recording)
      : [unpacked({ name: 'user-data', bytes: fromStoredBytes(held) })];
  }),
  stop: api.runs.stop.handler(({ input, context }) => context.runs.stop(input.id)),
  destroy: api.runs.destroy.handler(({ input, context }) => context.runs.destroy(input.id)),
  forget: api.runs.forget.handler(({ input, context }) => context.runs.forget(input.id)),
};

const logs = {
  measure: api.logs.measure.handler(({ input, context }) =>
    context.logs.measure(input, input.line ?? 0, context.signal),
  ),
  read: api.logs.read.handler(({ input, context }) =>
    context.logs.read(input, input.row, input.count, context.signal),
  ),
  find: api.logs.find.handler(({ input, context }) =>
    context.logs.find(input, input.after, input.direction === 'forward', context.signal),
  ),
  save: api.logs.save.handler(async ({ input, context }) => {
    const path = await usersPath(context.home, input.path);
    if (existsSync(path) && !input.overwrite) return false;
    await context.logs.save(input.id, input.source, path);
    return true;
  }),
};

const terminal = {
  open: api.terminal.open.handler(async ({ input, context }) => ({
    id: await context.terminals.open(input.runId, input, context.closed),
  })),
  read: api.terminal.read.handler(({ input, context }) => context.terminals.read(input.id)),
  write: api.terminal.write.handler(({ input, context }) => context.terminals.write(input.id, input.bytes)),
  resize: api.terminal.resize.handler(({ input, context }) => context.terminals.resize(input.id, input)),
  close: api.terminal.close.handler(({ input, context }) => context.terminals.close(input.id)),
};

export const router = api.router({
  info: api.info.handler(async ({ context }) => ({
    version,
    sandbox: SANDBOX_FORM,
    clouds: await Promise.all(CLOUD_IDS.map(async (id) => (await loadCloud(id)).form)),
    carriers: CARRIERS,
    targets: TARGET_IDS.map((id) => ({ id, label: TARGETS[id].label })),
    templates: TEMPLATES,
    hasNativeDialogs: context.native !== undefined,
    preferences: await context.workbench.preferences.read(),
  })),
  editorSchema: api.editorSchema.handler(() => editorSchema()),
  doctor: api.doctor.handler(() => examineSandbox()),
  preview: api.preview.handler(({ input, context }) =>
    context.previews.run('preview', input, context.signal),
  ),
  decode: api.decode.handler(({ input, context }) => context.previews.run('decode', input, context.signal)),
  window: {
    remember: api.window.remember.handler(({ input, context }) =>
      context.workbench.preferences.change(input as Partial<Preferences>),
    ),
    show: api.window.show.handler(({ input, context }) => context.native?.show(input)),
    reveal: api.window.reveal.handler(({ context }) => context.native?.reveal()),
    quit: api.window.quit.handler(({ context }) => context.native?.quit()),
  },
  draft: {
    load: api.draft.load.handler(({ context }) => loadDraft(context.home)),
    save: api.draft.save.handler(({ input, context }) => saveDraft(context.home, input)),
  },
  files,
  accounts,
  presets,
  clouds,
  fleets,
  runs,
  logs,
  terminal,
  ...teachCalls,
});
