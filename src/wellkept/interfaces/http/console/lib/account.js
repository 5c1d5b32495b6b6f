// Who is signed in, their projects, and the view: which of those the lists cover.

import { get, post } from "./api.js";

export const ALL = "all";
export const PERSONAL = "personal";
export const account = { user: "", tenant: "", role: "", projects: [] };

// As the server takes it: another user's project is OWNER/NAME.
export const nameOf = (project) => (project.owner === account.user ? project.name : `${project.owner}/${project.name}`);
export const namesOf = (projects) => projects.map(nameOf).sort((one, other) => one.localeCompare(other));
export const viewOf = (name) => (name ? `project:${name}` : PERSONAL);
export const projectIn = (view) => view.match(/^project:(.*)/s)?.[1];

export const view = () => sessionStorage.getItem("view") ?? ALL;

export function setView(chosen) {
  sessionStorage.setItem("view", chosen);
  dropPlaces();
}

// Where the user last chose to put something new, by the chooser's label. It holds until the view changes.
const places = () => JSON.parse(sessionStorage.getItem("places") ?? "{}");
export const lastPlace = (label) => places()[label];
export const keepPlace = (label, where) =>
  sessionStorage.setItem("places", JSON.stringify({ ...places(), [label]: where }));
export const dropPlaces = () => sessionStorage.removeItem("places");

export const inView = () => ({ project: projectIn(view()) });

export async function loadAccount() {
  const [me, { items }] = await Promise.all([get("/whoami"), get("/projects")]);
  Object.assign(account, me, { projects: items });
  if (inView().project && !items.some((project) => nameOf(project) === inView().project)) setView(ALL);
}

export const getInView = (path, query) => get(path, { ...query, all_projects: view() === ALL }, inView());
export const postInView = (path, body) => post(path, { ...body, all_projects: view() === ALL }, inView());

export const isMemory = (record) => "evidence" in record;
const projectOf = (record) => account.projects.find((project) => project.id === record.project_id);

export function whereIs(record) {
  const project = projectOf(record);
  return { project: project && nameOf(project), session: isMemory(record) ? record.session : null };
}

export const isInView = (record) =>
  view() === ALL || !record.project_id || whereIs(record).project === inView().project;

export const placeName = (record) =>
  whereIs(record).project ?? record.project ?? (record.scope === "tenant" ? account.tenant : "Personal");

// These only hide controls that would be refused. The server decides.
export const mayWrite = () => account.role !== "reader";
export const mayWriteIn = (project) =>
  mayWrite() && (!project || project.owner === account.user || project.shared_with[account.user] === "writer");
export const mayChange = (record) => record.scope !== "tenant" && mayWriteIn(projectOf(record));
