import { Eye } from 'lucide-react';
import { Fragment, useEffect, useId, useRef, useState } from 'react';
import type { ReactNode } from 'react';
import { create } from 'zustand';
import { messageOf } from '../connection/api.ts';
import { Button } from './button.tsx';
import { tabStopIfScrolling } from './focus.ts';
import { hostToasts } from './toasts.tsx';
import { Notice, Prose } from './tone.tsx';

/** Null means that the user backed out. */
export type Close<Answer> = (answer: Answer | null) => void;

const useDialogs = create<{ open: { key: number; node: ReactNode }[] }>(() => ({ open: [] }));
let nextKey = 0;

export function ask<Answer = never>(render: (close: Close<Answer>) => ReactNode): Promise<Answer | null> {
  return new Promise((resolve) => {
    const key = nextKey++;
    const node = render((answer) => {
      useDialogs.setState(({ open }) => ({ open: open.filter((dialog) => dialog.key !== key) }));
      resolve(answer);
    });
    useDialogs.setState(({ open }) => ({ open: [...open, { key, node }] }));
  });
}

export function isDialogOpen(): boolean {
  return useDialogs.getState().open.length > 0;
}

export async function confirm(
  title: string,
  text: string,
  yes: string,
  { destroys = false } = {},
): Promise<boolean> {
  const answer = await ask<true>((close) => (
    <Dialog title={title} close={close} submit={{ label: yes, run: () => close(true), destroys }}>
      {text.split('\n').map((paragraph, index) => (
        <p key={index} style={{ overflowWrap: 'anywhere' }}>
          <Prose text={paragraph} />
        </p>
      ))}
    </Dialog>
  ));
  return answer ?? false;
}

export function Dialogs(): ReactNode {
  return useDialogs().open.map(({ key, node }) => <Fragment key={key}>{node}</Fragment>);
}

interface Props {
  title: string;
  close: Close<never>;
  /** If `run` throws, the dialog stays open and shows why. */
  submit?: { label: string; run: () => unknown; isDisabled?: boolean; destroys?: boolean };
  /** Further buttons, at the start of the footer. */
  extras?: ReactNode;
  isWide?: boolean;
  children: ReactNode;
}

export function Dialog({ title, close, submit, extras, isWide, children }: Props): ReactNode {
  const element = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const [failure, setFailure] = useState<string | null>(null);
  const [isBusy, setIsBusy] = useState(false);
  const [showsFields, setShowsFields] = useState(false);
  useEffect(() => {
    const dialog = element.current as HTMLDialogElement;
    const opener = document.activeElement as HTMLElement | null;
    dialog.showModal();
    const releaseToasts = hostToasts(dialog);
    return () => {
      releaseToasts();
      opener?.focus();
    };
  }, []);

  const run = async (): Promise<void> => {
    setIsBusy(true);
    try {
      await submit?.run();
      setFailure(null);
    } catch (error) {
      setFailure(messageOf(error));
    }
    setIsBusy(false);
  };
  return (
    <dialog
      ref={element}
      className={`dialog ${isWide ? 'wide' : ''}`}
      aria-labelledby={titleId}
      data-shows-fields={showsFields}
      onClose={() => close(null)}
    >
      <form
        onSubmit={(event) => {
          event.preventDefault();
          void run();
        }}
      >
        <h2 id={titleId}>{title}</h2>
        <div className="stack dialog-body" ref={tabStopIfScrolling}>
          {children}
        </div>
        {failure && <Notice tone="bad">{failure}</Notice>}
        <footer className="row">
          <div className="row fill">
            {extras}
            <Button
              icon={Eye}
              className="button quiet show-fields"
              title="Presenter mode masks what is typed here"
              aria-pressed={showsFields}
              onClick={() => setShowsFields(!showsFields)}
            >
              Show the fields
            </Button>
          </div>
          <Button onClick={() => close(null)}>{submit ? 'Cancel' : 'Close'}</Button>
          {submit && (
            <Button
              type="submit"
              look={submit.destroys ? 'primary danger' : 'primary'}
              isBusy={isBusy}
              disabled={submit.isDisabled}
            >
              {submit.label}
            </Button>
          )}
        </footer>
      </form>
    </dialog>
  );
}
