// The server draws every page. This moves a cursor, turns keys into clicks, and sends decisions.
//
//   data-keys    on a button, link or field: the keys that press it
//   data-act     a move of the cursor, from `acts` below; data-among narrows where it stops
//   data-go      a page to go to
//   data-post    where to send a decision: the data- attributes of the body and of the button,
//                and with data-on those of the item under the cursor, which data-then moves on
//   data-ask     first asks for a text, beginning with the item's own unless data-blank
//   data-leaves  another page will follow, so keys wait for it
//   data-live    on anything with an id: drawn anew after each decision
//   data-watch   the page is drawn anew every few seconds while it has one of these
//   data-auto    a button that presses itself, for as long as it is drawn
"use strict";

const WATCH_MS = 2000;
const SAID_MS = 4000;
const MOST_UNDONE = 200;
const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];

let cursor = null; // an item, or a fix inside one
let anchor = null; // the other end of a selection
let extending = false;
let leaving = false; // a key pressed now would decide on a book that she has not seen
let queue = Promise.resolve(); // decisions reach the server in the order of their keys
let unanswered = 0;
let fading = 0;

function say(message, alarm = false) {
  one("#said").textContent = message;
  one("#said").className = alarm ? "failed" : "";
  clearTimeout(fading);
  if (!alarm) fading = setTimeout(() => (one("#said").className = "old"), SAID_MS);
}

// The cursor

function selection() {
  if (!cursor || !anchor) return cursor ? [cursor] : [];
  const items = all(".item");
  const ends = [anchor, cursor].map((end) => items.indexOf(end.closest(".item")));
  return items.slice(Math.min(...ends), Math.max(...ends) + 1);
}

function choose(element, { through = null, scroll = true } = {}) {
  cursor = element;
  if (!extending) anchor = through;
  for (const chosen of all(".chosen")) chosen.classList.remove("chosen");
  for (const chosen of selection()) chosen.classList.add("chosen");
  if (element && scroll) {
    element.scrollIntoView({ block: inSight(element) ? "nearest" : "center" });
  }
}

function inSight(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

// In the reader, a move starts from what is on the screen if she has scrolled away.
function origin() {
  if (!one(".reader") || (cursor && inSight(cursor)) || (!cursor && !scrollY)) return cursor;
  const leaf = all(".leaf").find(inSight);
  return (leaf && [...leaf.children].find(inSight)) ?? cursor;
}

function move(button, forwards) {
  const { among } = button.dataset;
  const stops = all(among ?? ".item");
  const from = origin();
  const side = forwards ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const beyond = (stop) => !from || from.compareDocumentPosition(stop) & side;
  const stop = forwards ? stops.find(beyond) : stops.findLast(beyond);
  if (stop) choose(stop, { through: among && document.getElementById(stop.dataset.through) });
  if (among) say(stop ? stop.title : "No more in that direction.");
}

const acts = {
  down: (button) => move(button, true),
  up: (button) => move(button, false),
  first: () => choose(one(".item")),
  last: () => choose(all(".item").at(-1)),
  anchor() {
    extending = !extending && Boolean(cursor);
    anchor = cursor;
    choose(cursor);
    say(extending ? "Move to the other end, then press o. Press v again to stop." : "");
  },
  open(button) {
    const href = cursor?.dataset.href ?? cursor?.querySelector("a")?.href ?? button.dataset.go;
    if (href) go(href);
  },
  help() {
    one("#help div").replaceChildren(...all("#keys button").map(described));
    one("#help").showModal();
  },
  undo: () => enqueue(undo),
};

function described(button) {
  const line = document.createElement("p");
  line.append(...button.cloneNode(true).childNodes);
  return line;
}

// Decisions

function enqueue(task) {
  unanswered += 1;
  document.body.ariaBusy = "true";
  queue = queue
    .then(task)
    .catch((error) => {
      leaving = false;
      say(error.message, true);
    })
    .finally(() => {
      unanswered -= 1;
      document.body.ariaBusy = String(unanswered > 0 || leaving);
    });
}

async function post(path, body) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(body) }).catch(
    () => Promise.reject(new Error("Not saved: the studio has stopped. Start it and try again.")),
  );
  const answer = await response.json().catch(() => ({
    message: "Not saved: the studio met a fault, which its terminal shows.",
  }));
  if (!response.ok) throw new Error(answer.message);
  return answer;
}

function subject() {
  const chosen = selection();
  if (chosen[0].matches(".fix:not([data-word])")) {
    throw new Error("Only a repaired word can be overruled. Press j or k to choose its paragraph.");
  }
  return { ...chosen[0].dataset, last: chosen.at(-1).dataset.last };
}

function decide(button, text) {
  const { post: path, on, then, leaves, ask } = button.dataset;
  const item = on === undefined ? {} : subject();
  const settings = Object.fromEntries(all("main [name]").map(({ name, value }) => [name, value]));
  const body = { ...document.body.dataset, ...settings, ...item, ...button.dataset, text };
  const from = location.pathname + location.search + (cursor?.id ? `#${cursor.id}` : "");
  leaving ||= leaves !== undefined;
  extending = false;
  if (then) acts[then](button);
  enqueue(async () => {
    const done = await post(path, body).catch((error) => {
      if (ask) askFor(button, text, error.message, from.split("#")[1]);
      throw error;
    });
    if (done.undo) remember([...remembered(), { token: done.undo, from }]);
    await show(done.message, done.go);
  });
}

async function undo() {
  const undoable = remembered();
  const last = undoable.pop();
  if (!last) return say("There is nothing to undo in this tab.");
  remember(undoable);
  const done = await post("/api/undo", { token: last.token });
  const [page, id] = last.from.split("#");
  if (page !== location.pathname + location.search) return show(done.message, last.from);
  await show(done.message);
  if (id) choose(document.getElementById(id) ?? cursor);
}

const remembered = () => JSON.parse(sessionStorage.undoable ?? "[]");

function remember(undoable) {
  sessionStorage.undoable = JSON.stringify(undoable.slice(-MOST_UNDONE));
}

async function show(message, page) {
  if (page) {
    sessionStorage.said = message;
    leaving = true;
    location.assign(page);
  } else {
    await redraw();
    if (message) say(message);
  }
}

// Waits for the decisions still on their way, which a new page would cut off.
function go(page) {
  leaving = true;
  enqueue(() => location.assign(page));
}

// Her text stays in the box until the server has it.
function askFor(button, text, fault = "", id = null) {
  const dialog = one("#ask");
  const box = dialog.querySelector("textarea");
  if (id) choose(document.getElementById(id));
  dialog.querySelector("span").textContent = fault || button.dataset.ask;
  dialog.querySelector("span").classList.toggle("failed", Boolean(fault));
  box.value = text;
  dialog.querySelector("form").onsubmit = () => decide(button, box.value);
  dialog.showModal();
}

function press(button) {
  const { act, post: path, ask, on, blank } = button.dataset;
  if (act) return acts[act](button);
  if (!path) return go(button.dataset.go);
  if (on !== undefined && !cursor) return say("Choose one first, with j and k or a click.");
  if (ask) return askFor(button, blank ?? (on === undefined ? "" : (cursor.dataset.text ?? "")));
  try {
    decide(button);
  } catch (error) {
    say(error.message, true);
  }
}

// Drawing

async function redraw() {
  const { refresh } = document.body.dataset;
  const response = await fetch(refresh ?? location.href).catch(() => null);
  if (!response?.ok) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  const items = all(".item");
  const place = items.indexOf(cursor);
  for (const old of all("[data-live]")) {
    const replacement = fresh.getElementById(old.id);
    if (!replacement && !refresh) return location.reload();
    const same = replacement.isEqualNode(old) || (refresh && old.id === "keys");
    if (!same) old.replaceWith(replacement);
  }
  const drawn = all(".item");
  const idle = (!cursor || cursor.matches(".settled")) && !one("dialog[open]");
  if (drawn.length > items.length && one("[data-begin]") && idle) {
    choose(one(document.body.dataset.begin) ?? drawn.at(-1));
  } else if (cursor && !cursor.isConnected) {
    const again = document.getElementById(cursor.id) ?? drawn[place] ?? drawn.at(-1) ?? null;
    choose(again, { scroll: false });
  }
  drew();
}

function drew() {
  if (one("#book")) showOverrules(one("#book").dataset);
  one("[data-auto]")?.click();
}

// A book is drawn once, however long it is, and pending overrules are laid over it.
function showOverrules(book) {
  const turned = new Set(JSON.parse(book.turned));
  for (const item of all("[data-first]")) {
    let count = 0;
    for (let n = +item.dataset.first; n <= +item.dataset.last; n++) count += turned.has(n);
    const whole = count > item.dataset.last - item.dataset.first;
    item.classList.toggle("turned", whole);
    item.classList.toggle("partly", count > 0 && !whole);
  }
  const plain = (word) => word.toLowerCase().replace(/\s+/g, " ");
  const spared = new Set(JSON.parse(book.protected).map(plain));
  for (const fix of all("[data-word]")) {
    fix.classList.toggle("turned", spared.has(plain(fix.dataset.word)));
  }
}

function begin() {
  const { begin: first } = document.body.dataset;
  const named = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (named?.matches(".item")) {
    choose(named);
    named.scrollIntoView({ block: "center" });
  } else if (first) choose(one(first) ?? one(".item"));
}

// Keys and clicks

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (target.matches("textarea") && key === "Enter" && !event.shiftKey) {
    event.preventDefault();
    return target.form.requestSubmit();
  }
  if (one("dialog[open]")) return;
  if (target.matches("input, select")) return key === "Escape" ? target.blur() : undefined;
  if (target.matches("a, button, summary") && ["Enter", " "].includes(key)) return;
  const name = key === " " ? "Space" : key;
  const button = all("[data-keys]").find((each) => each.dataset.keys.split(" ").includes(name));
  if (!button) return;
  event.preventDefault();
  if (leaving || (event.repeat && button.dataset.post)) return;
  if (button.matches("input, select")) button.focus();
  else if (button.matches("a")) go(button.href);
  else press(button);
});

addEventListener("click", (event) => {
  const button = event.target.closest("button[data-keys], [data-auto]");
  const item = event.target.closest(".fix.word, .item");
  if (item) choose(item, { through: event.shiftKey && one(".reader") && cursor, scroll: false });
  if (button && !leaving) {
    button.blur();
    press(button);
  }
});

// A setting goes into the address, where the links drawn next will find it.
addEventListener("change", ({ target }) => {
  if (!target.matches("main [name]")) return;
  const address = new URL(location);
  address.searchParams.set(target.name, target.value);
  if (target.matches("select")) {
    for (const name of ["at", "open", "say", "after"]) address.searchParams.delete(name);
    return go(address);
  }
  history.replaceState(null, "", address);
  enqueue(redraw);
});
addEventListener("hashchange", begin);
addEventListener("pageshow", (event) => event.persisted && location.reload());
setInterval(() => one("[data-watch]") && !unanswered && !document.hidden && enqueue(redraw), WATCH_MS);

say(sessionStorage.said ?? "");
delete sessionStorage.said;
for (const column of all("[data-from-end]")) column.scrollTop = column.scrollHeight;
document.body.ariaBusy = "false";
begin();
drew();
