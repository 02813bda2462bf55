// The JSON that the Rust in the directory above embeds. Only the type checker reads this file.

interface Spot {
  path: string;
  line: number;
  label?: string;
}

interface Finding extends Spot {
  check: string;
  level: "error" | "warning" | "note";
  message: string;
  help: string;
  related: Spot[];
  directories: number;
  notes?: string[];
  contexts?: CostRow[];
  worktrees?: string[];
  /** Of its first worktree. The page of `audit` sets it. */
  branch?: string;
}

interface CostRow {
  directory: string;
  context: Cost;
  before?: number;
  after: number;
  budget: number;
  below: number;
}

type Cost = "launch" | "read";

/** Numbers other than tokens, lines and depths are indexes into the table of the same name. */
interface ScanData {
  name: string;
  top: string;
  personal: boolean;
  directories: { name: number[]; depth: number[]; profile: number[]; causes: number[] };
  names: string[];
  profiles: Profile[];
  contexts: [tokens: number, loads: number[], skips: number[], rulesOrRefusal: number | string][];
  loads: Load[];
  skips: [path: string, reason: number][];
  rules: number[][];
  reasons: string[];
  links: [path: string, file: number][];
  files: InstructionFile[];
  /** What the recent commits would have cost as tasks, if there is history. */
  tasks: { commits: number; mean: number; median: number; p90: number } | null;
  findings: Finding[];
}

type Profile = [
  launchBudget: number,
  readBudget: number,
  launch: number,
  reads: number[],
  listing: number,
  listingBudget: number | null,
];
type Load = [file: number, reason: number, depth: number];

interface InstructionFile {
  path: string;
  scope: string;
  tokens: number;
  /** The part of the recent tasks that load it, from 0 to 1. */
  task_share: number | null;
  patterns: string[];
  sections: [heading: string, line: number, tokens: number][];
  /** What `ctxgate slim` suggests. An empty heading stands for the whole file. */
  moves?: { heading: string; tokens: number; to: string; evidence: string }[];
  withheld?: "credentials" | "personal";
}

interface LogData {
  name: string;
  /** Oldest first. */
  commits: Commit[];
}

/** A file's tokens on two sides. A side on which it does not load has none. */
interface FileChange {
  path: string;
  before: number | null;
  after: number | null;
}

interface Commit {
  id: string;
  subject: string;
  date: string;
  before: number;
  max_launch_tokens: number;
  launch_budget: number;
  findings: Finding[];
  fixed: Finding[];
  files: FileChange[];
  directories: CostRow[];
  notes?: string[];
}

interface AuditData {
  name: string;
  worktrees: Worktree[];
  findings: Finding[];
  memory: MemoryStore[];
}

interface Worktree {
  path: string;
  status: string;
  state: "ok" | "locked" | "missing" | "unreadable";
  error: string | null;
  costs: { root_launch_tokens: number; max_launch_tokens: number; costliest_directory: string } | null;
  errors: number;
  warnings: number;
  /** From the main worktree to this one. */
  files: FileChange[];
}

interface MemoryStore {
  directory: string;
  agent: string | null;
  why: string;
  state: string;
  index: { lines: number; loaded_lines: number; loaded_tokens: number } | null;
  topics: Record<string, { path: string; bytes: number; age_days: number | null }[]>;
}
