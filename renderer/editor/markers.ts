import type { Finding } from '../../app/lint/finding.ts';
import { useDocument } from '../document/store.ts';
import { applyFix } from '../document/text.ts';
import { usePreview } from '../preview/store.ts';
import type { PartModels } from './models.ts';
import { monaco } from './monaco.ts';

const FIX_COMMAND = 'firstboot.applyFix';
const SEVERITIES = {
  error: monaco.MarkerSeverity.Error,
  warning: monaco.MarkerSeverity.Warning,
  info: monaco.MarkerSeverity.Info,
};

function findingsIn(name: string | undefined): Finding[] {
  return usePreview.getState().preview.findings.filter(({ file }) => file === name);
}

export function showFindings(models: PartModels): void {
  for (const { key, name } of useDocument.getState().parts) {
    const model = models.get(key);
    if (!model) continue;
    const markers = findingsIn(name).map(({ line, severity, message, rule }) => ({
      ...wholeLine(model, line ?? 1),
      severity: SEVERITIES[severity],
      message,
      code: rule,
    }));
    monaco.editor.setModelMarkers(model, 'firstboot', markers);
  }
}

export function wholeLine(model: monaco.editor.ITextModel, wanted: number): monaco.IRange {
  const line = Math.min(wanted, model.getLineCount());
  return {
    startLineNumber: line,
    startColumn: model.getLineFirstNonWhitespaceColumn(line) || 1,
    endLineNumber: line,
    endColumn: model.getLineMaxColumn(line),
  };
}

export function offerFixes(models: PartModels): monaco.IDisposable[] {
  const command = monaco.editor.registerCommand(FIX_COMMAND, (_services, finding: Finding) =>
    applyFix(finding),
  );
  const provider = monaco.languages.registerCodeActionProvider('*', {
    provideCodeActions: (model, range) => {
      const part = useDocument.getState().parts.find(({ key }) => models.get(key) === model);
      const actions = findingsIn(part?.name).flatMap((finding) => {
        const [line, title] = [finding.line ?? 1, finding.fix?.title];
        if (!title || line < range.startLineNumber || line > range.endLineNumber) return [];
        return {
          title,
          kind: 'quickfix',
          isPreferred: true,
          command: { id: FIX_COMMAND, title, arguments: [finding] },
        };
      });
      return { actions, dispose: () => {} };
    },
  });
  return [command, provider];
}
