// A search's results. What holds the words, or parts of them, comes before what is only near in meaning.

import { ALL, account, getInView, inView, nameOf, postInView, view } from "../lib/account.js";
import { get, post } from "../lib/api.js";
import { folded } from "../lib/format.js";
import { list, section } from "../lib/layout.js";
import { paged } from "../lib/lists.js";
import { recordRow } from "./records.js";

const MOST_PROJECTS = 3;
const FROM_A_PROJECT = 10;

const holds = (record, words) => words.every((word) => folded(record.text).includes(word));
const row = ({ record, why }) => recordRow(record, why && `Why: ${why}`);

// A project's records seldom name it, so "northwind database" also means "database" in the project northwind.
function projectsNamed(words) {
  const shown = account.projects.filter((project) => view() === ALL || nameOf(project) === inView().project);
  const named = shown.map((project) => {
    const name = folded(project.name);
    const own = [name, ...name.split(/[^\p{L}\p{N}]+/u)];
    // A later word of its name, as in "harbor-site", may be meant as a word.
    const isNamed = words.includes(name) || (own[1].length > 2 && words.includes(own[1]));
    return { project, rest: isNamed ? words.filter((word) => !own.includes(word)) : [] };
  });
  return named.filter(({ rest }) => rest.length).slice(0, MOST_PROJECTS);
}

async function hitsInProject({ project, rest }, ranking, listing, filters) {
  const [where, query] = [{ project: nameOf(project) }, rest.join(" ")];
  const [ranked, listed] = await Promise.all([
    ranking ? post(ranking, { query, browsing: true }, where) : { items: [] },
    get(listing, { ...filters, contains: query, newest_first: true }, where),
  ]);
  const exact = ranked.items.filter((hit) => holds(hit.record, rest));
  const hits = [...exact, ...listed.items.map((record) => ({ record })), ...ranked.items];
  return distinct(hits.filter((hit) => hit.record.project_id === project.id)).slice(0, FROM_A_PROJECT);
}

const distinct = (hits) => hits.filter((hit, at) => hits.findIndex((one) => one.record.id === hit.record.id) === at);

// `ranking` and `listing` are routes, and the first may be false. Resolves to null if nothing is found.
export async function matches(query, ranking, listing, filters = {}) {
  const words = folded(query).split(/\s+/);
  const [{ items: ranked }, ...inProjects] = await Promise.all([
    ranking ? postInView(ranking, { query, browsing: true }) : { items: [] },
    ...projectsNamed(words).map((named) => hitsInProject(named, ranking, listing, filters)),
  ]);
  const best = distinct([...ranked.filter((hit) => holds(hit.record, words)), ...inProjects.flat()]);
  const shown = new Set(best.map((hit) => hit.record.id));
  const load = (asked) => getInView(listing, { ...asked, ...filters, contains: query, newest_first: true });
  const others = await paged(list(), load, (record) => !shown.has(record.id) && recordRow(record));
  const near = ranked.filter((hit) => !shown.has(hit.record.id));
  const parts = [
    [best.length > 0 && list(best.map(row))],
    [others, "Also with these words"],
    [near.length > 0 && list(near.map(row)), "Near in meaning"],
  ].filter(([rows]) => rows);
  return parts.length ? parts.map(([rows, title], at) => section(at ? title : "Best matches", rows)) : null;
}
