import { FileInput, Terminal, Upload, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { LATE_MEMBERS_WARNING } from '../../app/contract/steps.ts';
import type { PostBootStep } from '../../app/contract/steps.ts';
import { plural } from '../../app/contract/wording.ts';
import { api } from '../connection/api.ts';
import { addParts, change, freeName, useDocument } from '../document/store.ts';
import { bytesOf } from '../document/text.ts';
import { pickPath } from '../files/picker.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { TextInput } from '../ui/fields.tsx';
import { attempt, toast } from '../ui/toasts.tsx';
import { Notice } from '../ui/tone.tsx';
import './fleets.css';

interface Props {
  steps: PostBootStep[];
  onChange: (steps: PostBootStep[]) => void;
  /** The cloud may add members at any time. */
  isForGroup?: boolean;
}

export function filledIn(steps: PostBootStep[]): PostBootStep[] {
  return steps.filter((step) => step.kind === 'upload' || step.command.trim() !== '');
}

export function StepsEditor({ steps, onChange, isForGroup }: Props): ReactNode {
  const addUpload = async (): Promise<void> => {
    const path = await pickPath('open', 'Upload a file');
    if (!path) return;
    const { name, bytes } = await api.files.read({ path, kind: 'user-data' });
    onChange([
      ...steps,
      { kind: 'upload', name, path: `/opt/${name}`, mode: '0644', data: bytes.toBase64() },
    ]);
  };
  const move = (): void => {
    moveIntoUserData(filledIn(steps));
    onChange([]);
  };
  return (
    <div className="field steps-editor">
      <span>Post-boot steps</span>
      <small>In order and as root, on each machine, once cloud-init has ended and before the checks.</small>
      {steps.map((step, index) => (
        <div key={index} className="row">
          {step.kind === 'run' ? (
            <TextInput
              className="input mono fill"
              aria-label={`Command of step ${index + 1}`}
              placeholder="systemctl restart app"
              value={step.command}
              onChange={(command) => onChange(steps.with(index, { ...step, command }))}
            />
          ) : (
            <>
              <code className="clip">{step.name} →</code>
              <TextInput
                className="input mono fill"
                aria-label={`Path of step ${index + 1}`}
                value={step.path}
                onChange={(path) => onChange(steps.with(index, { ...step, path }))}
              />
              <TextInput
                className="input mono"
                size={4}
                aria-label={`Mode of step ${index + 1}`}
                value={step.mode}
                onChange={(mode) => onChange(steps.with(index, { ...step, mode }))}
              />
            </>
          )}
          <IconButton
            icon={X}
            label={`Remove step ${index + 1}`}
            onClick={() => onChange(steps.toSpliced(index, 1))}
          />
        </div>
      ))}
      <div className="row">
        <Button icon={Terminal} onClick={() => onChange([...steps, { kind: 'run', command: '' }])}>
          Run a command
        </Button>
        <Button icon={Upload} onClick={() => attempt(addUpload())}>
          Upload a file…
        </Button>
      </div>
      {isForGroup && steps.length > 0 && (
        <Notice
          tone="warning"
          action={
            <Button icon={FileInput} disabled={filledIn(steps).length === 0} onClick={move}>
              Move into the user-data
            </Button>
          }
        >
          {LATE_MEMBERS_WARNING}
        </Notice>
      )}
    </div>
  );
}

/** Files become attached files, which land before any script. Commands become a last script, one shell for each as before. */
function moveIntoUserData(steps: PostBootStep[]): void {
  for (const step of steps) {
    if (step.kind !== 'upload') continue;
    const { parts, attachments } = useDocument.getState();
    const { path, mode, data } = step;
    change({
      attachments: [
        ...attachments,
        {
          name: freeName(step.name, [...parts, ...attachments]),
          path,
          mode,
          bytes: Uint8Array.fromBase64(data),
        },
      ],
    });
  }
  const commands = steps.flatMap((step) => (step.kind === 'run' ? `(\n${step.command}\n) || exit\n` : []));
  if (commands.length > 0)
    addParts([{ name: 'steps.sh', bytes: bytesOf(`#!/bin/sh\n${commands.join('')}`) }]);
  toast('good', `Moved ${plural(steps.length, 'step')} into the user-data in the editor.`);
}
