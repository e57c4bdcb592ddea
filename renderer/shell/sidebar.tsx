import {
  BrushCleaning,
  FilePlus2,
  FileSearch,
  Film,
  FolderDown,
  FolderOpen,
  GraduationCap,
  KeyRound,
  PackageOpen,
  Presentation,
  RadioTower,
  Save,
  Search,
  Stethoscope,
} from 'lucide-react';
import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import icon from '../../assets/icon.svg';
import { info } from '../connection/api.ts';
import { baseName, hasUnsavedWork, useDocument } from '../document/store.ts';
import { UnlessSecret } from '../presenter/panes.tsx';
import { PRESENTER_KEY, useIsPresenting } from '../presenter/store.ts';
import { Attachments } from '../project/attachments.tsx';
import { Checks } from '../project/checks.tsx';
import { Variables } from '../project/variables.tsx';
import { RunList } from '../runs/run-list.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { runCommand } from './commands.ts';
import { shortcutOf } from './shortcuts.ts';

export function Sidebar(): ReactNode {
  const isPresenting = useIsPresenting();
  return (
    <aside className="pane sidebar" aria-label="Project and runs">
      <div className="bar">
        <img src={icon} alt="" width={20} height={20} />
        <h1 className="fill clip" title={`Firstboot ${info.version}`}>
          Firstboot
        </h1>
        <IconButton icon={FilePlus2} label="New" onClick={() => runCommand('new')} />
        <IconButton
          icon={FolderOpen}
          label="Open"
          title={`Open (${shortcutOf('open')})`}
          onClick={() => runCommand('open')}
        />
        <IconButton
          icon={Save}
          label="Save"
          title={`Save (${shortcutOf('save')})`}
          onClick={() => runCommand('save')}
        />
      </div>
      <Button
        icon={Search}
        className="button palette-button"
        title={`Command palette (${shortcutOf('palette')} or F1)`}
        onClick={() => runCommand('palette')}
      >
        <span className="fill clip">Commands</span> <small>F1</small>
      </Button>
      <div className="fill scroll sections">
        <Location />
        <UnlessSecret>
          <Variables />
          <Attachments />
          <Checks />
        </UnlessSecret>
        <RunList />
      </div>
      <nav className="tools" aria-label="Tools">
        <Tool icon={GraduationCap} label="Lessons" onClick={() => runCommand('lessons')} />
        <Tool icon={Film} label="Play a recording" onClick={() => runCommand('play')} />
        <Tool
          icon={Presentation}
          label={isPresenting ? 'Stop presenting' : 'Present'}
          aria-current={isPresenting}
          onClick={() => runCommand('present')}
        >
          {!isPresenting && <small>{PRESENTER_KEY}</small>}
        </Tool>
        {!isPresenting && <OwnTools />}
      </nav>
    </aside>
  );
}

/** They show accounts and addresses, which an audience has no need of. */
function OwnTools(): ReactNode {
  return (
    <>
      <Tool icon={RadioTower} label="Watch a host" onClick={() => runCommand('attach')} />
      <Tool icon={FileSearch} label="Explain logs" onClick={() => runCommand('explain')} />
      <Tool icon={PackageOpen} label="Decode user-data" onClick={() => runCommand('decode')} />
      <Tool icon={KeyRound} label="Accounts" onClick={() => runCommand('accounts')} />
      <Tool icon={BrushCleaning} label="Sweep the clouds" onClick={() => runCommand('sweep')} />
      <Tool icon={Stethoscope} label="Check the sandbox" onClick={() => runCommand('doctor')} />
    </>
  );
}

function Tool({
  icon: Icon,
  label,
  children,
  ...rest
}: { icon: LucideIcon; label: string } & ComponentProps<'button'>): ReactNode {
  return (
    <button type="button" className="item" title={label} {...rest}>
      <Icon /> <span className="fill clip">{label}</span> {children}
    </button>
  );
}

function Location(): ReactNode {
  const location = useDocument((state) => state.location);
  const isDirty = useDocument(hasUnsavedWork);
  const kind = location?.kind === 'project' ? 'Project' : 'File';
  return (
    <div className="row location" data-testid="location">
      <div className="fill" title={location?.path}>
        <h2 className="clip">{location ? baseName(location.path) : 'Draft'}</h2>
        <small className="clip">
          {location ? `${kind}, ${isDirty ? 'with unsaved changes' : 'saved'}` : 'Not saved to a file'}
        </small>
      </div>
      <IconButton icon={FolderDown} label="Save as a project" onClick={() => runCommand('save-as-project')} />
    </div>
  );
}
