import {
  ArrowDownToLine,
  ChevronDown,
  ChevronUp,
  Copy,
  Download,
  EyeOff,
  ListFilter,
  Regex,
  TriangleAlert,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import { useShallow } from 'zustand/react/shallow';
import type { Level } from '../../app/contract/logs.ts';
import { STAGES, STAGE_LABELS } from '../../app/contract/run-terms.ts';
import type { Stage } from '../../app/contract/run-terms.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Select, TextInput } from '../ui/fields.tsx';
import type { Choice } from '../ui/fields.tsx';
import { attempt } from '../ui/toasts.tsx';
import { copyLog, saveLog } from './log-export.ts';
import type { Choices, LogStore } from './log-store.ts';

const LEVELS: Choice<Level>[] = [
  ['debug', 'All levels'],
  ['info', 'Info and worse'],
  ['warning', 'Warnings and errors'],
  ['error', 'Errors'],
];
const STAGE_CHOICES: Choice<Stage | ''>[] = [
  ['', 'All stages'],
  ...STAGES.map((stage): Choice<Stage> => [stage, `Stage: ${STAGE_LABELS[stage]}`]),
];

interface Props {
  store: LogStore;
  /** Empty for a log that does not say which module is running. */
  modules: string[];
  hasRoutine: boolean;
}

export function LogTools({ store, modules, hasRoutine }: Props): ReactNode {
  const [level, stage, module, isFollowing, hidesRoutine] = useStore(
    store.state,
    useShallow(
      (state) => [state.level, state.stage, state.module, state.isFollowing, state.hidesRoutine] as const,
    ),
  );
  return (
    <div className="bar log-tools">
      <SearchTools store={store} />
      <Select
        aria-label="Level"
        value={level}
        choices={LEVELS}
        onChange={(chosen) => store.choose({ level: chosen })}
      />
      <Select
        aria-label="Stage"
        value={stage ?? ''}
        choices={STAGE_CHOICES}
        onChange={(chosen) => store.choose({ stage: chosen || null })}
      />
      {modules.length > 0 && (
        <Select
          aria-label="Module"
          value={module ?? ''}
          choices={[['', 'All modules'], ...modules.map((name): Choice => [name, name])]}
          onChange={(chosen) => store.choose({ module: chosen || null })}
        />
      )}
      {hasRoutine && (
        <Button
          icon={EyeOff}
          look="quiet"
          title="Hide the stage banners, network tables and host keys that every boot prints"
          aria-pressed={hidesRoutine}
          onClick={() => store.choose({ hidesRoutine: !hidesRoutine })}
        >
          Hide routine
        </Button>
      )}
      <Button
        icon={TriangleAlert}
        look="quiet"
        title="Go to the next warning or error"
        onClick={() => void store.find('problem', 'forward')}
      >
        Next error
      </Button>
      <Button
        icon={ArrowDownToLine}
        look="quiet"
        title="Follow the end of the log"
        aria-pressed={isFollowing}
        onClick={() => store.set({ isFollowing: !isFollowing })}
      >
        Follow
      </Button>
      <IconButton
        icon={Copy}
        label="Copy these lines"
        onClick={() => attempt(copyLog(store.view({ unfolded: 'all' })))}
      />
      <IconButton icon={Download} label="Save the whole log" onClick={() => attempt(saveLog(store.view()))} />
    </div>
  );
}

function SearchTools({ store }: { store: LogStore }): ReactNode {
  const [query, isRegex, onlyMatches, hit, failure] = useStore(
    store.state,
    useShallow((state) => [state.query, state.isRegex, state.onlyMatches, state.hit, state.failure] as const),
  );
  const search = (choices: Partial<Choices>): void => {
    store.choose(choices);
    void store.find('match', 'forward', true);
  };
  const status =
    failure ??
    (hit === 'none'
      ? 'None'
      : hit && `${hit.position.toLocaleString('en')} of ${hit.total.toLocaleString('en')}`);
  return (
    <div className="row fill log-search">
      <TextInput
        type="search"
        aria-label="Search the log"
        placeholder="Search"
        maxLength={1000}
        value={query}
        onChange={(text) => search({ query: text })}
        onKeyDown={({ key, shiftKey }) =>
          key === 'Enter' && void store.find('match', shiftKey ? 'backward' : 'forward')
        }
      />
      <IconButton
        icon={Regex}
        label="Regular expression"
        aria-pressed={isRegex}
        onClick={() => search({ isRegex: !isRegex })}
      />
      <IconButton
        icon={ListFilter}
        label="Only matching lines"
        aria-pressed={onlyMatches}
        onClick={() => search({ onlyMatches: !onlyMatches })}
      />
      <IconButton
        icon={ChevronUp}
        label="Previous match"
        disabled={query === ''}
        onClick={() => void store.find('match', 'backward')}
      />
      <IconButton
        icon={ChevronDown}
        label="Next match"
        disabled={query === ''}
        onClick={() => void store.find('match', 'forward')}
      />
      <output
        className={`clip size ${failure ? 'toned bad' : 'muted'}`}
        title={failure ?? undefined}
        data-testid="search-status"
      >
        {status}
      </output>
    </div>
  );
}
