"use strict";
// The page's data, and the items of each column. Text from the input only ever becomes text nodes.

/**
 * The Go types of the same names say what the fields mean.
 * @typedef {{t: string, k?: number, n?: number, l?: number, c?: string, w?: string}} Row
 * @typedef {{Title: string, Rows?: number[], Removed?: number[], Omitted?: number[], Changed?: number[],
 *   Added?: Record<number, string>, Picture?: string, NoPicture?: string}} Pass
 * @typedef {{Name: string, SourceName: string, Rows: Row[], Columns: Pass[], Lineage: [number, number][] | null,
 *   Assembly: number[] | null}} FunctionHistory
 * @typedef {{Name: string, Excerpt: Record<number, string>}} SourceFile
 * @typedef {{File: number, Line: number}} Origin
 * @typedef {{Files: SourceFile[] | null, Origins: Record<number, Origin[]>}} Sources
 * @typedef {{Input: SourceFile, Sources?: Sources, Context: number, Functions: FunctionHistory[]}} PageData
 */

/**
 * An item is a row in one column.
 * @typedef {object} Item
 * @property {Row} row
 * @property {"added" | "changed" | "removed"} [mark]
 * @property {string} [event] the rule by which the column's pass made or removed it; empty if it names none
 * @property {number} [number] of a line of source
 * @property {string} [place] how the status line names that line
 * @property {number[]} [lines] the lines of the input that it is, or that were made from it
 * @property {number[]} [inlined] the lines of the input that were inlined for its calls
 * @property {"own" | "kin"} [light] how the selection bears on it
 * @property {[number, number][]} [found] where the search matches its text
 */

/**
 * @typedef {object} Content
 * @property {string} title
 * @property {Item[]} items none, if the pass changed nothing
 * @property {Pass} [pass]
 * @property {boolean} [startsOpen]
 */

/**
 * @template {HTMLElement} E
 * @param {string} id
 * @param {new () => E} type
 * @returns {E}
 */
function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page lacks #${id}`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(string | Node)[]} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * @template K, V
 * @param {Iterable<[K, V]>} pairs
 */
function grouped(pairs) {
  /** @type {Map<K, V[]>} */
  const groups = new Map();
  for (const [key, value] of pairs) {
    const group = groups.get(key);
    if (group) group.push(value);
    else groups.set(key, [value]);
  }
  return groups;
}

/** @type {PageData} */
const page = JSON.parse(byId("data", HTMLScriptElement).text);

/**
 * @param {string} text
 * @returns {Item}
 */
const heading = text => ({row: {t: text, c: "heading"}});

/** @param {SourceFile} file */
const baseName = file => file.Name.split(/[/\\]/).at(-1) ?? "";

/**
 * How the status line names a line of the input.
 * @param {number} line
 */
function placeOf(line) {
  if (!page.Sources) return `Line ${line}`;
  const origin = page.Sources.Origins[line]?.[0], file = origin && page.Sources.Files?.[origin.File];
  return file ? `${baseName(file)}:${origin.Line}, IR line ${line}` : `IR line ${line}`;
}

/**
 * @param {SourceFile} file
 * @param {Map<number, Pick<Item, "lines" | "inlined">>} used what some lines of the file have become
 */
function excerptItems(file, used) {
  /** @type {Item[]} */
  const items = [];
  let next = 1;
  for (const line of [...used.keys()].sort((a, b) => a - b)) {
    if (line - page.Context > next) items.push(heading("…"));
    for (next = Math.max(next, line - page.Context); next <= line + page.Context && next in file.Excerpt; next++) {
      const place = file === page.Input ? placeOf(next) : `${baseName(file)}:${next}`;
      const row = {t: file.Excerpt[next], c: used.has(next) ? "" : "unused"};
      items.push({row, number: next, place, lines: [], ...used.get(next)});
    }
  }
  return items;
}

/**
 * The source of some lines of IR, file by file.
 * @param {number[]} lines
 * @param {Sources} sources
 */
function sourceItems(lines, {Files, Origins}) {
  const uses = lines.flatMap(input => (Origins[input] ?? []).map((origin, depth) => ({...origin, input, depth})));
  return [...grouped(uses.map(use => [Files?.[use.File], use]))].flatMap(([file, inFile]) => {
    if (!file) return [];
    const used = new Map([...grouped(inFile.map(use => [use.Line, use]))].map(([line, ofLine]) => [line, {
      lines: ofLine.flatMap(use => use.depth ? [] : use.input),
      inlined: ofLine.flatMap(use => use.depth ? use.input : []),
    }]));
    // The name comes first, as a column is narrower than most paths.
    const name = baseName(file);
    return [heading(name === file.Name ? name : `${name}  (${file.Name})`), ...excerptItems(file, used)];
  });
}

/**
 * The input and, before it, the files that its debug information names.
 * @param {FunctionHistory} fn
 * @returns {Content[]}
 */
function sourceContents(fn) {
  // The function's own line is in its first row, and so its own file comes first.
  const lines = [...new Set(fn.Rows.flatMap(row => row.l ?? []))];
  const input = excerptItems(page.Input, new Map(lines.map(line => [line, {lines: [line]}])));
  const items = page.Sources ? sourceItems(lines, page.Sources) : [];
  if (items.length) return [{title: "source", items, startsOpen: true}, {title: "LLVM IR", items: input}];
  return input.length ? [{title: "source", items: input, startsOpen: true}] : [];
}

/**
 * @param {FunctionHistory} fn
 * @param {Pass} pass
 */
function passItems(fn, pass) {
  const changed = new Set(pass.Changed);
  /** @type {(index: number) => Item} */
  const kept = index => {
    const row = fn.Rows[index], maker = pass.Added?.[row.k ?? 0];
    if (maker !== undefined) return {row, mark: "added", event: maker};
    return {row, mark: changed.has(row.k ?? 0) ? "changed" : undefined};
  };
  /** @type {(index: number) => Item[]} */
  const gone = index => {
    const row = fn.Rows[index];
    return [{row, mark: "removed", event: row.w}, {row: {t: row.w ?? "", k: row.k, l: row.l, c: "why"}}];
  };
  /** @type {(title: string, indices?: number[]) => Item[]} */
  const listed = (title, indices) => indices ? [heading(""), heading(title), ...indices.flatMap(gone)] : [];
  return [...(pass.Rows ?? []).map(kept), ...listed("Removed", pass.Removed), ...listed("Dropped at once", pass.Omitted)];
}

/**
 * What each column shows. Passes in a row that changed nothing share one.
 * @param {FunctionHistory} fn
 */
function contentsOf(fn) {
  /** @type {Content[]} */
  const passes = fn.Columns.map(pass => ({title: pass.Title, items: passItems(fn, pass), pass}));
  if (fn.Assembly) passes.push({title: "assembly", items: fn.Assembly.map(index => ({row: fn.Rows[index]}))});

  // Open at first are the graph as the optimizer left it, and the last column.
  const optimize = passes.findIndex(content => content.title === "optimize");
  for (const end of [optimize < 0 ? passes.length : optimize + 1, passes.length]) {
    const shown = passes.slice(0, end).findLast(content => content.items.length);
    if (shown) shown.startsOpen = true;
  }

  const contents = sourceContents(fn);
  for (const content of passes) {
    const last = contents.at(-1);
    if (last && !last.items.length && !content.items.length) last.title += ", " + content.title;
    else contents.push(content);
  }
  return contents;
}
