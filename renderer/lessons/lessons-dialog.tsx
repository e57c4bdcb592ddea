import { FileInput, Film, FolderOpen } from 'lucide-react';
import { useCallback, useState } from 'react';
import type { ReactNode } from 'react';
import { useAnswer } from '../clouds/use-answer.ts';
import { api } from '../connection/api.ts';
import { pickPath } from '../files/picker.tsx';
import { playRecording } from '../replay/store.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Dialog, ask } from '../ui/dialog.tsx';
import type { Close } from '../ui/dialog.tsx';
import { Loading } from '../ui/empty.tsx';
import { attempt } from '../ui/toasts.tsx';
import { Notice, Prose } from '../ui/tone.tsx';
import './lessons.css';
import { startLesson } from './store.ts';

type Choice = () => Promise<void>;
type Purpose = 'learn' | 'play';

// A teacher goes through several lessons of one folder.
let lastFolder: string | undefined;

export async function chooseLesson(purpose: Purpose): Promise<void> {
  const choice = await ask<Choice>((close) => <LessonsDialog purpose={purpose} close={close} />);
  await choice?.();
}

async function playFile(): Promise<void> {
  const path = await pickPath('open', 'Open a recording');
  if (path) await playRecording({ path });
}

function LessonsDialog({ purpose, close }: { purpose: Purpose; close: Close<Choice> }): ReactNode {
  const [folder, setFolder] = useState(lastFolder);
  const { value, problem } = useAnswer(
    useCallback((signal: AbortSignal) => api.lessons.list({ folder }, { signal }), [folder]),
  );
  const isPlaying = purpose === 'play';
  const show = (chosen: string | undefined): void => setFolder((lastFolder = chosen));
  const pickFolder = async (): Promise<void> =>
    show((await pickPath('folder', 'Open a folder of lessons')) ?? folder);
  const extras = (
    <>
      {isPlaying ? (
        <Button icon={FileInput} onClick={() => close(playFile)}>
          From a file…
        </Button>
      ) : (
        <Button icon={FolderOpen} onClick={() => attempt(pickFolder())}>
          Open a folder…
        </Button>
      )}
      {folder && (
        <Button look="quiet" onClick={() => show(undefined)}>
          Firstboot's own
        </Button>
      )}
    </>
  );
  const lessons = problem
    ? []
    : (value?.lessons ?? []).filter(({ hasRecording }) => hasRecording || !isPlaying);
  return (
    <Dialog title={isPlaying ? 'Play a recording' : 'Lessons'} close={close} extras={extras} isWide>
      <p className="muted">
        {isPlaying
          ? 'Each is a real boot that goes wrong in its own way. Playing one needs no sandbox and runs nothing.'
          : 'Each starts with a mistake. Mend it, and a real boot in the sandbox tells you whether you have.'}
      </p>
      {(problem ? [problem] : (value?.problems ?? [])).map((text) => (
        <Notice key={text} tone="bad">
          {text}
        </Notice>
      ))}
      {!value && !problem && <Loading>Reading the lessons…</Loading>}
      <ol aria-label="Lessons">
        {lessons.map(({ folder: lesson, title, goal, hasRecording }, index) => {
          const play = (): void => close(() => playRecording({ lesson }));
          return (
            <li key={lesson} className="row">
              <button
                type="button"
                className="item lesson-item"
                onClick={isPlaying ? play : () => close(() => startLesson(lesson))}
              >
                <span className="badge busy">{index + 1}</span>
                <span className="fill">
                  <strong className="clip">{title}</strong>
                  {!isPlaying && (
                    <small className="clip">
                      <Prose text={goal} />
                    </small>
                  )}
                </span>
              </button>
              {hasRecording && !isPlaying && (
                <IconButton icon={Film} label={`Play the recording of lesson ${index + 1}`} onClick={play} />
              )}
            </li>
          );
        })}
      </ol>
    </Dialog>
  );
}
