"use strict";
// Shows `page`, which page.go describes. Text from the input only ever becomes text nodes.

const sourceContext = 40; // lines, as in page.go
const chunkRows = 100;
const rowHeight = 18; // pixels, as in page.css
const [main, chooser, search, statusLine] = ["columns", "function", "search", "status"].map(id => document.getElementById(id));

let fn; // the function on show
let columns; // {title, items, section, body, cells, picture, base}; an item is {row, mark, number, found}
let successors, predecessors, lineOf; // by key
let isLit = () => false;
let matches = [], matchAt = -1;

function element(tag, className, text) {
  const e = document.createElement(tag);
  e.className = className;
  e.textContent = text ?? "";
  return e;
}

function append(map, key, value) {
  if (!map.has(key)) map.set(key, []);
  map.get(key).push(value);
}

function sourceItems() {
  const used = new Set(fn.Rows.map(row => row.l).filter(Boolean));
  const items = [];
  let next = 1;
  for (const line of [...used].sort((a, b) => a - b)) {
    if (line - sourceContext > next) items.push({row: {t: "…", c: "heading"}});
    for (next = Math.max(next, line - sourceContext); next <= line + sourceContext && next in page.Source; next++) {
      items.push({row: {t: page.Source[next], l: next, c: used.has(next) ? "" : "unused"}, number: next});
    }
  }
  return items;
}

function passItems(pass) {
  const added = new Set(pass.Added), changed = new Set(pass.Changed);
  const items = (pass.Rows ?? []).map(i => {
    const row = fn.Rows[i];
    return {row, mark: added.has(row.k) ? "added" : changed.has(row.k) ? "changed" : ""};
  });
  if (pass.Removed) items.push({row: {t: ""}}, {row: {t: "Removed", c: "heading"}});
  for (const i of pass.Removed ?? []) {
    const row = fn.Rows[i];
    items.push({row, mark: "removed"}, {row: {t: row.w, k: row.k, l: row.l, c: "why"}});
  }
  return items;
}

function summary(pass) {
  const counts = [["+", pass.Added], ["~", pass.Changed], ["−", pass.Removed]];
  return counts.filter(([, list]) => list).map(([sign, list]) => sign + list.length).join(" ");
}

function joinUnchanged(all) {
  const joined = [];
  for (const column of all) {
    const last = joined.at(-1);
    if (last && !last.items.length && !column.items.length) last.title += ", " + column.title;
    else joined.push(column);
  }
  return joined;
}

function show(index) {
  fn = page.Functions[index];
  successors = new Map(), predecessors = new Map();
  for (const [from, to] of fn.Lineage ?? []) {
    append(successors, from, to);
    append(predecessors, to, from);
  }
  lineOf = new Map(fn.Rows.filter(row => row.k && row.l).map(row => [row.k, row.l]));
  columns = [
    {title: "source", items: sourceItems()},
    ...fn.Columns.map(p => ({title: p.Title, items: passItems(p), summary: summary(p), picture: p.Picture, base: p.Base})),
  ];
  if (fn.Assembly) columns.push({title: "assembly", items: fn.Assembly.map(i => ({row: fn.Rows[i]}))});

  // Open at first are the source, the graph as the optimizer left it, and the last column.
  const optimize = columns.findLastIndex(c => c.title === "optimize");
  const filled = columns.filter(c => c.items.length);
  const graph = columns.findLast((c, i) => c.items.length && (optimize < 0 || i <= optimize));
  columns = joinUnchanged(columns);
  main.replaceChildren(...columns.map(frame));
  isLit = () => false;
  for (const column of new Set([filled[0], graph, filled.at(-1)])) if (column) setOpen(column, true);
  columns[0].cells?.find((_, i) => columns[0].items[i].row.c === "")?.scrollIntoView({block: "center"});
  find();
}

function frame(column) {
  const title = element("button", "title", column.title + " ");
  title.append(element("small", "", column.items.length ? column.summary : "no change"));
  const heading = element("h2", "");
  heading.append(title);
  column.body = element("div", "body");
  column.section = element("section", "closed");
  column.section.dataset.title = column.title;
  column.section.append(heading, column.body);
  if (!column.items.length) column.section.classList.add("unchanged");
  else title.onclick = () => setOpen(column, !isOpen(column));
  if (column.picture) {
    const draw = element("button", "draw", "picture");
    draw.onclick = () => {
      draw.textContent = column.section.classList.toggle("drawn") ? "text" : "picture";
      fill(column);
    };
    heading.append(draw);
  }
  return column.section;
}

const isOpen = column => !column.section.classList.contains("closed");

function setOpen(column, open) {
  column.section.classList.toggle("closed", !open);
  if (open && !column.cells) fill(column);
}

// fill makes a column's cells, which wait until it is first opened. Each knows its item.
function fill(column) {
  column.cells = column.section.classList.contains("drawn") ? fillPicture(column) : fillText(column);
  column.body.onclick = event => {
    const item = event.target.closest(".row, .node")?.item;
    if (item) select(item, column);
  };
  paint(column);
}

function fillText(column) {
  const cells = column.items.map(item => {
    const cell = element("div", `row ${item.row.c ?? ""} ${item.mark ?? ""}`, item.row.t);
    if (item.number) cell.prepend(element("span", "number", item.number));
    cell.item = item;
    return cell;
  });
  column.body.replaceChildren();
  for (let i = 0; i < cells.length; i += chunkRows) {
    const chunk = element("div", "chunk"), some = cells.slice(i, i + chunkRows);
    chunk.style.height = some.length * rowHeight + "px";
    chunk.append(...some);
    column.body.append(chunk);
  }
  return cells;
}

function fillPicture(column) {
  const svg = new DOMParser().parseFromString(column.picture, "image/svg+xml").documentElement;
  svg.style.maxWidth = svg.getAttribute("width");
  column.body.replaceChildren(svg);
  const byKey = new Map(column.items.map(item => [item.row.k, item]));
  const cells = [...svg.querySelectorAll(".node")];
  for (const cell of cells) cell.item = byKey.get(column.base + Number(cell.id.slice(1)));
  return cells;
}

function paint(column) {
  column.section.classList.toggle("has-lit", column.items.some(item => isLit(item.row)));
  for (const cell of column.cells ?? []) {
    cell.classList.toggle("lit", isLit(cell.item.row));
    cell.classList.toggle("found", !!cell.item.found);
    cell.classList.toggle("current", cell.item === matches[matchAt]?.item);
  }
}

function closure(keys, edges) {
  const reached = new Set(keys);
  for (const key of reached) for (const next of edges.get(key) ?? []) reached.add(next);
  return reached;
}

const graphOf = key => fn.Bases.findLastIndex(base => base <= key);

// select lights what a row came from and what it became.
function select({row}, from) {
  if (row.k) {
    const ancestors = closure([row.k], predecessors), descendants = closure([row.k], successors);
    const lines = new Set([row.l, ...[...ancestors].map(key => lineOf.get(key))].filter(Boolean));
    // Where a pass built a new graph, only the line ties it to the old.
    isLit = r => r.k && graphOf(r.k) === graphOf(row.k) ? ancestors.has(r.k) || descendants.has(r.k) : lines.has(r.l);
  } else if (row.l) {
    const keys = closure([...lineOf].filter(([, line]) => line === row.l).map(([key]) => key), successors);
    isLit = r => r.l === row.l || keys.has(r.k);
  } else {
    isLit = () => false;
  }
  for (const column of columns) {
    paint(column);
    if (column !== from && isOpen(column)) reveal(column, column.cells.find(cell => isLit(cell.item.row)));
  }
  const instructions = (fn.Assembly ?? []).filter(i => isLit(fn.Rows[i])).length;
  statusLine.value = row.k || row.l ? `${row.l ? `Line ${row.l}: ` : ""}${instructions} instruction${instructions === 1 ? "" : "s"}` : "";
}

// reveal scrolls a column, and not the page, if the cell is out of view.
function reveal(column, cell) {
  if (!cell) return;
  const view = column.body.getBoundingClientRect(), top = cell.getBoundingClientRect().top - view.top;
  if (top < 0 || top > view.height - 2 * rowHeight) column.body.scrollTop += top - view.height / 3;
}

function find() {
  const query = search.value.toLowerCase();
  matches = [], matchAt = -1;
  for (const column of columns) {
    for (const item of column.items) {
      item.found = query !== "" && item.row.t.toLowerCase().includes(query);
      if (item.found) matches.push({column, item});
    }
  }
  columns.forEach(paint);
  if (query) statusLine.value = `${matches.length} found. Enter goes to the next.`;
}

function goToMatch(step) {
  if (!matches.length) return;
  matchAt = (Math.max(matchAt + step, -1) + matches.length) % matches.length;
  const {column, item} = matches[matchAt];
  setOpen(column, true);
  columns.forEach(paint);
  column.section.scrollIntoView({inline: "nearest"});
  reveal(column, column.cells.find(cell => cell.item === item));
  statusLine.value = `${matchAt + 1} of ${matches.length}, in ${column.title}`;
}

search.oninput = find;
search.disabled = !page.Functions;
document.onkeydown = event => {
  if (event.key === "Escape" && fn) {
    select({row: {}});
  } else if (event.target === search) {
    if (event.key === "Enter") goToMatch(event.shiftKey ? -1 : 1);
  } else if (event.key === "/") {
    event.preventDefault();
    search.focus();
  }
};
chooser.onchange = () => show(chooser.selectedIndex);
for (const f of page.Functions ?? []) chooser.append(new Option(f.Name));
if (page.Functions) show(0);
else statusLine.value = "The file defines no function.";
