import { activePart, useDocument } from '../document/store.ts';
import { usePresenter } from '../presenter/store.ts';
import { usePreview } from '../preview/store.ts';
import { causesInEditor } from '../runs/cause-places.ts';
import type { PlacedCause } from '../runs/cause-places.ts';
import { showInLog, useRuns } from '../runs/store.ts';
import { PANE_KEY } from '../ui/focus.ts';
import { MONO_FONT, followScheme } from '../ui/theme.ts';
import { offerFixes, showFindings, wholeLine } from './markers.ts';
import { PartModels } from './models.ts';
import { applyTheme, monaco } from './monaco.ts';

type Editor = monaco.editor.IStandaloneCodeEditor;

const OPTIONS: monaco.editor.IStandaloneEditorConstructionOptions = {
  model: null,
  ariaLabel: `User-data. ${PANE_KEY} leaves the editor.`,
  automaticLayout: true,
  fixedOverflowWidgets: true,
  fontFamily: MONO_FONT,
  fontSize: 13,
  lineHeight: 20,
  glyphMargin: true,
  lineNumbersMinChars: 2,
  minimap: { enabled: false },
  overviewRulerBorder: false,
  hideCursorInOverviewRuler: true,
  padding: { top: 8 },
  placeholder: 'Start with #cloud-config or #!/bin/bash, or drop a file here.',
  quickSuggestions: { other: true, strings: true, comments: false },
  // Completion parses the whole text, so it waits for a pause rather than compete with the preview.
  quickSuggestionsDelay: 150,
  // Enter is for new lines. In YAML it would otherwise keep accepting suggestions that nobody asked for.
  acceptSuggestionOnEnter: 'off',
  scrollbar: { horizontalScrollbarSize: 8, verticalScrollbarSize: 10, useShadows: false },
  scrollBeyondLastLine: false,
  tabSize: 2,
  unusualLineTerminators: 'off',
  wordBasedSuggestions: 'off',
};

const LARGE_TYPE = { fontSize: 18, lineHeight: 26 };

/** Gives the function that takes the editor down again. */
export function mountEditor(container: HTMLElement | null): (() => void) | undefined {
  if (!container) return undefined;
  const owner = new AbortController();
  followScheme(applyTheme, owner.signal);
  const editor = monaco.editor.create(container, {
    ...OPTIONS,
    ...(usePresenter.getState().isOn && LARGE_TYPE),
  });
  const models = new PartModels();
  const viewStates = new WeakMap<object, monaco.editor.ICodeEditorViewState | null>();
  const failureMarks = editor.createDecorationsCollection();
  const markFailures = (): void => void failureMarks.set(decorateCauses(editor));

  const showParts = (): void => {
    const { parts, activeKey } = useDocument.getState();
    models.sync(parts);
    const [shown, wanted] = [editor.getModel(), models.get(activeKey)];
    if (shown !== wanted) {
      if (shown) viewStates.set(shown, editor.saveViewState());
      editor.setModel(wanted);
      editor.restoreViewState((wanted && viewStates.get(wanted)) ?? null);
    }
    markFailures();
  };
  showParts();
  showFindings(models);

  const subscriptions = [
    useDocument.subscribe((now, before) => {
      showParts();
      if (now.reveal && now.reveal !== before.reveal) goToLine(editor, now.reveal.line);
    }),
    usePreview.subscribe(() => showFindings(models)),
    useRuns.subscribe(
      (now, before) =>
        (now.sources !== before.sources || now.run?.outcome !== before.run?.outcome) && markFailures(),
    ),
  ];
  const disposables = [...offerFixes(models), ...linkToLog(editor), editor];
  return () => {
    owner.abort();
    for (const unsubscribe of subscriptions) unsubscribe();
    for (const disposable of disposables) disposable.dispose();
    models.sync([]);
  };
}

function goToLine(editor: Editor, line: number): void {
  const model = editor.getModel();
  if (!model) return;
  const { startLineNumber: lineNumber, startColumn: column } = wholeLine(model, line);
  editor.setPosition({ lineNumber, column });
  editor.revealLineInCenterIfOutsideViewport(lineNumber);
  editor.focus();
}

function causesOnShow(): PlacedCause[] {
  const shown = activePart(useDocument.getState());
  return causesInEditor().filter(({ part }) => part === shown);
}

function decorateCauses(editor: Editor): monaco.editor.IModelDeltaDecoration[] {
  const model = editor.getModel();
  if (!model) return [];
  const firstOnEachLine = causesOnShow().filter(
    ({ line }, index, all) => all.findIndex((other) => other.line === line) === index,
  );
  return firstOnEachLine.map(({ line, cause }) => ({
    range: wholeLine(model, line),
    options: {
      isWholeLine: true,
      className: 'failed-line',
      glyphMarginClassName: 'failed-glyph codicon codicon-error',
      after: { content: '  ← failed here', inlineClassName: 'failed-message' },
      // As a code block, so that nothing the guest printed is read as Markdown.
      hoverMessage: { value: cause.message.replaceAll('`', '').replace(/^/gm, '    ') },
    },
  }));
}

function linkToLog(editor: Editor): monaco.IDisposable[] {
  const jump = (line: number | undefined): void => {
    const place = causesOnShow().find((placed) => placed.line === line && placed.cause.log)?.cause.log;
    if (place) showInLog(place.source, place.line);
  };
  return [
    editor.onMouseDown(({ target }) => {
      const isOnMark = /failed-(?:glyph|message)/.test(target.element?.className ?? '');
      if (isOnMark) jump(target.position?.lineNumber);
    }),
    editor.addAction({
      id: 'firstboot.showInLog',
      label: "Show this line's failure in the log",
      keybindings: [monaco.KeyMod.Alt | monaco.KeyCode.KeyL],
      contextMenuGroupId: 'navigation',
      run: () => jump(editor.getPosition()?.lineNumber),
    }),
  ];
}
