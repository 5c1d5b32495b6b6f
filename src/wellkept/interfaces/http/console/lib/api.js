// Calls to the server. `where` is `{ project, session }`: a record is reached through its own.

import { failure } from "./failure.js";
import { dropToken, token } from "./token.js";

const unreachable = () => failure("The server cannot be reached. Check your connection, and that it is running.", 0);

function headersFor(where) {
  const headers = { Authorization: `Bearer ${token()}` };
  for (const name of ["project", "session"]) {
    if (where[name]) headers[`Wellkept-${name}`] = encodeURIComponent(where[name]);
  }
  return headers;
}

function address(path, query) {
  const pairs = Object.entries(query).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  const given = pairs.filter(([, value]) => value != null && value !== "");
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

function refusal(status, body) {
  if (status === 401 && token()) dropToken("That token is not valid, or has ended.");
  try {
    const problem = JSON.parse(body);
    return failure(problem.detail ?? problem.error, status);
  } catch {
    return failure(`The server answered ${status}.`, status);
  }
}

async function send(method, url, body, where, read) {
  const headers = { ...headersFor(where), ...(body && { "Content-Type": "application/json" }) };
  let reply, content;
  try {
    reply = await fetch(url, { method, headers, body: body && JSON.stringify(body) });
    content = await reply[reply.ok ? read : "text"]();
  } catch {
    throw unreachable();
  }
  if (!reply.ok) throw refusal(reply.status, content);
  return content;
}

export const get = (path, query = {}, where = {}) => send("GET", address(`/v1${path}`, query), null, where, "json");
export const post = (path, body = {}, where = {}) => send("POST", `/v1${path}`, body, where, "json");
export const put = (path, body, where) => send("PUT", `/v1${path}`, body, where, "json");
export const getBlob = (path, query, where) => send("GET", address(path, query), null, where, "blob");

// Every page of a list.
export async function getAll(path, query = {}, where = {}) {
  const found = [];
  let after;
  do {
    const { items, next } = await get(path, { ...query, after, limit: 1000 }, where);
    found.push(...items);
    after = next;
  } while (after);
  return found;
}

// The memories and messages that still exist, by id, from any project.
export async function lookup(ids) {
  const wanted = [...new Set(ids)];
  const found = new Map();
  while (wanted.length) {
    for (const record of (await post("/lookup", { ids: wanted.splice(0, 1000) })).items) found.set(record.id, record);
  }
  return found;
}

// Sends a file, and resolves to the report that ends the reply's JSON lines. fetch() cannot tell an upload's progress.
export function stream(path, query, file, where, { onSent, onLine }) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    const lastLine = () => JSON.parse(request.responseText.split("\n").at(-2) ?? "null");
    request.open("POST", address(`/v1${path}`, query));
    const headers = { ...headersFor(where), "Content-Type": "application/octet-stream" };
    for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
    request.upload.onprogress = (event) => onSent(event.loaded, event.total);
    request.onprogress = () => request.status === 200 && lastLine() && onLine(lastLine());
    request.onerror = () => reject(unreachable());
    request.onload = () => {
      if (request.status !== 200) return reject(refusal(request.status, request.responseText));
      const { report, problem } = lastLine() ?? {};
      return report ? resolve(report) : reject(problem ? failure(problem.detail, problem.status) : unreachable());
    };
    request.send(file);
  });
}
