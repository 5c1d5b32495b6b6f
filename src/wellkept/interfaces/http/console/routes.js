// Which page an address shows: #NAME, or #NAME/ID for one record.

import { agenda } from "./pages/agenda.js";
import { agentView } from "./pages/agent-view.js";
import { audit } from "./pages/audit.js";
import { aroundMessage, fromStart } from "./pages/conversation.js";
import { file } from "./pages/file.js";
import { files } from "./pages/files.js";
import { forget, receipt } from "./pages/forget.js";
import { memories } from "./pages/memories.js";
import { memory } from "./pages/memory.js";
import { metrics } from "./pages/metrics.js";
import { profile } from "./pages/profile.js";
import { review } from "./pages/review.js";
import { sessions } from "./pages/sessions.js";
import { subject, subjects } from "./pages/subjects.js";
import { transfer } from "./pages/transfer.js";

// Each with its title, its page, and its icon's path.
export const MENU = {
  memories: ["Memories", memories, "M6 3h12v18l-6-4.5L6 21z"],
  review: ["Review", review, "M3 13l3-8h12l3 8v6H3zM3 13h5l1 3h6l1-3h5"],
  agenda: ["Agenda", agenda, "M4 6h16v14H4zM4 10h16M8 3v4M16 3v4"],
  profile: ["Profile", profile, "M3 5h18v14H3zM7 10a2 2 0 1 0 4 0 2 2 0 1 0-4 0M6 16c1-3 5-3 6 0M15 10h3M15 14h3"],
  sessions: ["Sessions", sessions, "M4 5h16v11H9l-5 4z"],
  subjects: ["Subjects", subjects, "M8 8a4 4 0 1 0 8 0 4 4 0 1 0-8 0M4 21c0-4 4-6 8-6s8 2 8 6"],
  files: ["Files", files, "M6 3h8l4 4v14H6zM14 3v4h4"],
  agent: ["Agent view", agentView, "M2 12s4-7 10-7 10 7 10 7-4 7-10 7S2 12 2 12zM9 12a3 3 0 1 0 6 0 3 3 0 1 0-6 0"],
  transfer: ["Import & export", transfer, "M8 20V5M4 9l4-4 4 4M16 4v15M12 15l4 4 4-4"],
  forget: ["Forget", forget, "M4 7h16M9 7V4h6v3M6 7l1 14h10l1-14"],
  metrics: ["Metrics", metrics, "M5 20v-8M12 20V5M19 20V9"],
  audit: ["Audit log", audit, "M9 6h11M9 12h11M9 18h11M4 6h1M4 12h1M4 18h1"],
};

// Each with its title, its page, and the entry of the menu that it lies under.
const RECORDS = {
  memory: ["Memory", memory, "memories"],
  session: ["Conversation", fromStart, "sessions"],
  message: ["Conversation", aroundMessage, "sessions"],
  subject: ["Subject", subject, "subjects"],
  file: ["File", file, "files"],
  receipt: ["Receipt", receipt, "forget"],
};

export function routeOf(hash) {
  const [asked, id] = hash.slice(1).split("/");
  if (id && Object.hasOwn(RECORDS, asked)) {
    const [title, draw, under] = RECORDS[asked];
    return { title, draw, under, id: decoded(id) };
  }
  const under = Object.hasOwn(MENU, asked) ? asked : "memories";
  return { title: MENU[under][0], draw: MENU[under][1], under };
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
