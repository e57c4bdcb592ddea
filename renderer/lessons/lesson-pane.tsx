import { ChevronDown, ChevronUp, Film, GraduationCap, Lightbulb, Target, X } from 'lucide-react';
import { useState } from 'react';
import type { ReactNode } from 'react';
import { meetsGoal } from '../../app/contract/lessons.ts';
import type { LessonWithProjects } from '../../app/contract/lessons.ts';
import { useIsPresenting } from '../presenter/store.ts';
import { playRecording } from '../replay/store.ts';
import { useRuns } from '../runs/store.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { tabStopIfScrolling } from '../ui/focus.ts';
import { attempt } from '../ui/toasts.tsx';
import { Prose, ToneIcon } from '../ui/tone.tsx';
import './lessons.css';
import { leaveLesson, showProject, tryGoal, useLesson } from './store.ts';

const ROOMY_HEIGHTS = { usual: 720, presenting: 900 };
const RESULTS = {
  booting: { tone: 'busy', label: 'Booting…' },
  met: { tone: 'good', label: 'Goal met' },
  missed: { tone: 'bad', label: 'Goal not met' },
  unjudged: { tone: 'idle', label: 'No verdict' },
} as const;

export function LessonPane(): ReactNode {
  const lesson = useLesson((state) => state.lesson);
  return lesson && <Lesson key={lesson.folder} lesson={lesson} />;
}

function useResult(lesson: LessonWithProjects): keyof typeof RESULTS | null {
  const { runIds, isStarting } = useLesson();
  const runs = useRuns((state) => state.runs).filter(({ id }) => runIds.includes(id));
  if (isStarting || runs.some(({ phase }) => phase === 'watching')) return 'booting';
  if (runs.length < lesson.members) return null;
  const verdicts = runs.map(({ verdict }) => verdict);
  return meetsGoal(lesson, verdicts) ? 'met' : verdicts.includes(null) ? 'unjudged' : 'missed';
}

function Lesson({ lesson }: { lesson: LessonWithProjects }): ReactNode {
  const { title, text, goal, hint, explanation, folder, hasRecording } = lesson;
  const showsSolution = useLesson((state) => state.showsSolution);
  const [wantsText, setIsOpen] = useState<boolean | null>(null);
  const hasRun = useRuns(({ selectedId }) => selectedId !== null);
  const isLow = innerHeight < (useIsPresenting() ? ROOMY_HEIGHTS.presenting : ROOMY_HEIGHTS.usual);
  const [showsHint, setShowsHint] = useState(false);
  const result = useResult(lesson);
  const isExplained = showsSolution || result === 'met';
  // In a low window the log needs the room, until there is something new to read.
  const isOpen = wantsText ?? (!hasRun || !isLow || showsHint || result === 'met');
  return (
    <section className="pane lesson" aria-label="Lesson">
      <div className="bar">
        <GraduationCap className="toned busy" />
        <h2 className="fill clip">{title}</h2>
        <output className="row result" data-testid="goal">
          {result && (
            <>
              <ToneIcon tone={RESULTS[result].tone} /> <strong>{RESULTS[result].label}</strong>
            </>
          )}
        </output>
        <Button icon={Target} isBusy={result === 'booting'} onClick={() => attempt(tryGoal(lesson))}>
          Boot and check
        </Button>
        {hasRecording && (
          <IconButton
            icon={Film}
            label="Play the lesson's recording"
            onClick={() => attempt(playRecording({ lesson: folder }))}
          />
        )}
        <IconButton
          icon={Lightbulb}
          label="Hint"
          aria-pressed={showsHint}
          disabled={isExplained || wantsText === false}
          onClick={() => setShowsHint(!showsHint)}
        />
        <Button
          look="quiet"
          onClick={() => attempt(showProject(lesson, showsSolution ? 'start' : 'solution'))}
        >
          {showsSolution ? 'Start again' : 'Solution'}
        </Button>
        <IconButton
          icon={isOpen ? ChevronUp : ChevronDown}
          label="The lesson's text"
          aria-expanded={isOpen}
          onClick={() => setIsOpen(!isOpen)}
        />
        <IconButton icon={X} label="Leave the lesson" onClick={leaveLesson} />
      </div>
      {isOpen && (
        <div className="lesson-text scroll" ref={tabStopIfScrolling}>
          <p>
            <Prose text={text} />
          </p>
          <div className="field">
            <Labelled label="Goal" text={goal} />
            {isExplained ? (
              <Labelled label="Why" text={explanation} />
            ) : (
              showsHint && <Labelled label="Hint" text={hint} />
            )}
          </div>
        </div>
      )}
    </section>
  );
}

function Labelled({ label, text }: { label: string; text: string }): ReactNode {
  return (
    <p>
      <strong>{label}:</strong> <Prose text={text} />
    </p>
  );
}
