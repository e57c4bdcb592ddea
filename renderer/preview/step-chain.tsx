import { ArrowRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatBytes } from '../../app/contract/wording.ts';
import './preview.css';

interface Props {
  label: string;
  steps: { label: string; bytes: number }[];
  /** Where the last step's result goes. */
  destination?: string;
}

export function StepChain({ label, steps, destination }: Props): ReactNode {
  return (
    <ol className="steps" aria-label={label}>
      {steps.map((step, index) => (
        <li key={index}>
          {index > 0 && <ArrowRight />}
          <span className="step">
            {step.label} <span className="muted">{formatBytes(step.bytes)}</span>
          </span>
        </li>
      ))}
      {destination && (
        <li>
          <ArrowRight />
          <code className="step destination">{destination}</code>
        </li>
      )}
    </ol>
  );
}
