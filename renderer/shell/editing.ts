import { monaco } from '../editor/monaco.ts';
import type { Entry } from '../palette/palette.tsx';
import { isDialogOpen } from '../ui/dialog.tsx';

/** With an action's id, runs that too. */
export function focusEditor(action?: string): void {
  const [editor] = monaco.editor.getEditors();
  editor?.focus();
  if (action) editor?.trigger('menu', action, null);
}

/** A text field has the browser's undo stack and selection, and Monaco has its own. */
export function editFocused(action: 'undo' | 'redo' | 'selectAll'): void {
  const isInField = document.activeElement?.matches('input, textarea');
  const isInEditor = monaco.editor.getEditors().some((editor) => editor.hasTextFocus());
  if (!isInEditor && (isInField || isDialogOpen())) document.execCommand(action);
  else focusEditor(action === 'selectAll' ? 'editor.action.selectAll' : action);
}

// The table of commands has these, under labels of its own.
const IN_TABLE = /^actions\.find$|\.(?:startFindReplaceAction|gotoLine)$/;

/** Monaco's own actions, whose palette ours takes the place of. */
export function editorEntries(): Entry[] {
  const [editor] = monaco.editor.getEditors();
  return (editor?.getSupportedActions() ?? [])
    .filter(({ id }) => !IN_TABLE.test(id))
    .map(({ id, label }) => ({ group: 'Editor', label, run: () => focusEditor(id) }));
}
