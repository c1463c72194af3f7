// The shapes that the bridge sends. `bridge/runtime/page/` makes them.

export interface Topic {
  key: string;
  title: string;
}

export interface Entry {
  number: number;
  label: string;
  description: string | null;
  ticked: boolean | null;
  toggle: string | null;
  group: string | null;
  topic: Topic | null;
}

export interface Button {
  label: string;
  action: string;
  tone: string;
  entry: number | null;
  input: string | null;
}

export interface Span {
  text: string;
  is_bold: boolean;
  is_italic: boolean;
  is_struck: boolean;
  is_code: boolean;
  is_address: boolean;
}

export interface Block {
  kind: string;
  prefix: string;
  is_tight: boolean;
  spans: Span[];
}

export interface Card {
  key: string;
  id: string;
  purpose: string;
  topic: Topic | null;
  heading: string;
  question: string;
  blocks: Block[];
  file: { name: string; is_picture: boolean } | null;
  entries: Entry[];
  notes: string[];
  buttons: Button[];
  open: boolean;
  has_failed: boolean;
  at?: number;
  is_unread?: boolean;
}

/** One thing in an agent's transcript. */
export interface Item {
  key: string;
  kind: "request" | "message" | "error" | "interrupted" | "output" | "compacted" | "step";
  at: number;
  is_of_subagent: boolean;
  text?: string;
  blocks?: Block[];
  tool?: string;
  state?: "open" | "done" | "failed" | "unknown";
}

export interface Session {
  title?: string;
  status?: string;
  usage?: string[];
  is_agent?: boolean;
  is_unread?: boolean;
  is_running?: boolean;
  has_ended?: boolean;
  has_more?: boolean;
}

/** A stretch of a screen's row that has one style. */
export interface TextRun {
  text: string;
  columns: number;
  colour: number[];
  background: number[] | null;
  is_bold: boolean;
  is_underlined: boolean;
}

/** Each stage comes with -1, 0 or 1, for before, at or after the present one. */
export interface Pipeline {
  card: Card;
  stages: [string, number][];
  gate: string | null;
}

export interface JobRun {
  at: number;
  outcome: string;
  log: string | null;
}

export interface Device {
  id: string;
  name: string;
  seen_at: number;
  rings: boolean;
  is_this: boolean;
}

export interface About {
  language: "en" | "ko";
  push_key: string | null;
}

export interface Update {
  about?: About;
  is_revoked?: boolean;
  number: number;
  time: number;
  lists: Record<string, { rows: Record<string, unknown>; order: string[] | null }>;
}

export interface Outcome {
  is_refused: boolean;
  text: string | null;
  card?: string | null;
  keeps_id?: boolean;
}

/** A card as a push carries it. */
export interface Brief {
  key: string;
  id: string;
  title: string;
  text: string;
  buttons: Button[];
}

export interface ListedNote {
  id: string;
  title: string;
  path: string;
  excerpt: string;
  at: number;
}

export interface OpenNote {
  card: Card;
  /** The action that replaces this version's text. */
  save: string;
  /** This is null if the text holds a secret. */
  text: string | null;
}

export interface Memory {
  id: string;
  audience: string;
  lines: { text: string; forget: string }[];
}
