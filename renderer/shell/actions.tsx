// What each command of the contract's table does.
import type { CommandId } from '../../app/contract/commands.ts';
import type { RunView } from '../../app/contract/views.ts';
import { showAccounts } from '../clouds/accounts-dialog.tsx';
import { editPreset } from '../clouds/preset-dialog.tsx';
import { formOf, useClouds } from '../clouds/store.ts';
import { showSweep } from '../clouds/sweep-dialog.tsx';
import { api } from '../connection/api.ts';
import { remember, usePreferences } from '../connection/preferences.ts';
import { useSettings } from '../document/store.ts';
import { decodeIntoEditor } from '../files/decode.tsx';
import { pickAndOpen } from '../files/open.tsx';
import { save, saveAs, saveAsProject } from '../files/save.ts';
import { newDocument } from '../files/templates.tsx';
import { fleetActions } from '../fleets/actions.ts';
import { showDoctor } from '../launch/doctor-dialog.tsx';
import { launch } from '../launch/launch.ts';
import { OptionsDialog } from '../launch/options-dialog.tsx';
import { chooseLesson } from '../lessons/lessons-dialog.tsx';
import { recentEntries } from '../palette/entries.ts';
import { showPalette } from '../palette/palette.tsx';
import { usePresenter } from '../presenter/store.ts';
import { togglePresenter } from '../presenter/toggle.ts';
import { playRecording } from '../replay/store.ts';
import { askToAttach } from '../runs/attach-dialog.tsx';
import { askToExplain } from '../runs/explain-dialog.tsx';
import { destroyInstance, useRuns } from '../runs/store.ts';
import { askToCompare } from '../share/compare-dialog.tsx';
import { askToShare } from '../share/share-dialog.tsx';
import type { Action } from '../ui/action.ts';
import { ask, confirm } from '../ui/dialog.tsx';
import { showAbout } from './about.tsx';
import { editFocused, focusEditor } from './editing.ts';
import { resetPanes, togglePane } from './pane-store.ts';

/** As things stand just now. */
export function currentActions(): Record<Exclude<CommandId, 'palette'>, Action> {
  const { provider } = useSettings.getState();
  const { run, runs } = useRuns.getState();
  const hasRecent = usePreferences.getState().recent.length > 0;
  const form = formOf(provider);
  const withRun = (
    needs: string,
    isFit: (run: RunView) => boolean,
    work: (run: RunView) => unknown,
  ): Action => (run && isFit(run) ? () => work(run) : { needs });
  // These show accounts and addresses, which an audience has no need of.
  const inPrivate = (work: Action): Action =>
    usePresenter.getState().isOn ? { needs: 'presenter mode off' } : work;

  return {
    new: newDocument,
    open: () => pickAndOpen('open'),
    'open-project': () => pickAndOpen('folder'),
    'open-recent': inPrivate(
      hasRecent ? () => showPalette(recentEntries()) : { needs: 'a file that was opened before' },
    ),
    decode: () => decodeIntoEditor(),
    save,
    'save-as': saveAs,
    'save-as-project': saveAsProject,

    undo: () => editFocused('undo'),
    redo: () => editFocused('redo'),
    'select-all': () => editFocused('selectAll'),
    find: () => focusEditor('actions.find'),
    replace: () => focusEditor('editor.action.startFindReplaceAction'),
    'go-to-line': () => focusEditor('editor.action.gotoLine'),

    'focus-editor': () => focusEditor(),
    'toggle-sidebar': () => togglePane('sidebar'),
    'toggle-run': () => togglePane('run'),
    'reset-panes': resetPanes,
    'theme-system': () => remember({ theme: 'system' }),
    'theme-light': () => remember({ theme: 'light' }),
    'theme-dark': () => remember({ theme: 'dark' }),
    present: togglePresenter,

    launch: () => launch(),
    'try-in-sandbox': () => launch('sandbox'),
    'launch-options': () => ask((close) => <OptionsDialog close={close} />),
    ...fleetActions(provider),
    stop: withRun(
      'a run that is being watched',
      ({ isOurs, fleet, phase }) => isOurs && !fleet && phase === 'watching',
      ({ id }) => api.runs.stop({ id }),
    ),
    destroy: withRun(
      'a run with an instance',
      ({ exists, isDestroying }) => exists && !isDestroying,
      askToDestroy,
    ),
    replay: withRun(
      'a run that has ended',
      ({ isReplay, phase, fleetView }) => !isReplay && !fleetView && phase !== 'watching',
      ({ id }) => playRecording({ runId: id }),
    ),
    compare: withRun(
      'two runs',
      ({ id, fleetView }) => !fleetView && runs.some((other) => other.id !== id),
      askToCompare,
    ),
    share: withRun(
      'a run',
      ({ fleetView }) => !fleetView,
      ({ id, name }) => askToShare(id, name),
    ),
    attach: inPrivate(() => askToAttach()),
    explain: () => askToExplain([]),
    play: () => chooseLesson('play'),

    accounts: inPrivate(showAccounts),
    preset: inPrivate(form ? () => editPreset(form, useClouds.getState().preset) : { needs: 'a cloud' }),
    sweep: inPrivate(showSweep),

    lessons: () => chooseLesson('learn'),
    doctor: inPrivate(showDoctor),
    about: showAbout,
  };
}

/** Unlike the run's own button, a menu does not show which run is meant. */
async function askToDestroy({ id, name }: RunView): Promise<void> {
  const text = 'Its instances and their disks are gone for good. The recording stays.';
  if (await confirm(`Destroy ${name}?`, text, 'Destroy', { destroys: true })) await destroyInstance(id);
}
