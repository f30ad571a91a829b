import type { LimitGroup } from "./limit.ts";

export const terminalLimits = {
  frameMs: { default: 16, description: "Least time between two redraws, apart from those for a key." },
  spinnerFrameMs: { default: 100, min: 16, description: "Time between two frames of the spinner." },
  resizeSettleMs: { default: 300, description: "Pause in drawing after the terminal changes size." },
  dialogGuardMs: { default: 400, description: "Time without typing before a question takes keys." },
  doublePressMs: { default: 1000, description: "Time within which a second Esc or Ctrl+C counts as a pair." },
  toolPreviewLines: { default: 5, min: 1, description: "Lines of a tool's output that the conversation shows." },
  diffPreviewLines: { default: 40, min: 1, description: "Lines of an edit that the conversation shows." },
  liveOutputChars: { default: 100_000, min: 1, description: "Output of a running tool that is kept for Ctrl+O." },
  highlightMaxChars: { default: 50_000, description: "Longest piece of code that is highlighted." },
  replayedEntries: { default: 100, min: 1, description: "Latest entries that are printed on resuming." },
  listRows: { default: 8, min: 1, description: "Rows of a picker or of the completion list." },
  promptHistoryEntries: { default: 1000, description: "Prompts kept for each directory; 0 keeps none." },
  fileIndexTtlMs: { default: 10_000, description: "Age at which the list of files for `@` is read again." },
  permissionNotifyMs: { default: 6000, description: "Time that a question waits before rein calls for attention." },
  idleNotifyMs: { default: 60_000, description: "Time without typing after a reply before rein calls for attention." },
  statusLineDebounceMs: { default: 300, description: "Pause before the status line command runs again." },
  statusLineTimeoutMs: { default: 10_000, min: 1, description: "Time after which the status line command is ended." },
  statusLineMaxBytes: { default: 65_536, min: 1, description: "Output that is read from the status line command." },
} satisfies LimitGroup;
