"use strict";

/**
 * @param {Iterable<number>} keys
 * @param {Map<number, number[]>} edges
 */
function closure(keys, edges) {
  const reached = new Set(keys);
  for (const key of reached) for (const next of edges.get(key) ?? []) reached.add(next);
  return reached;
}

/** @typedef {{column: Column, item: Item, more: number}} PassEvent an item, and how many more there are like it */

/** A lineage knows what each node of a function came from, and what it became. */
class Lineage {
  /** @param {FunctionHistory} fn */
  constructor(fn) {
    const ties = fn.Lineage ?? [];
    this.successors = grouped(ties);
    /** Lines that only name a value, as a copy does. They lead to it, but it does not come from them. */
    this.aliases = new Set(fn.Rows.flatMap(row => row.c === "alias" ? row.k ?? [] : []));
    this.predecessors = grouped(ties.flatMap(([from, to]) => this.aliases.has(from) ? [] : [[to, from]]));
    /** @type {[number, number][]} */
    const placed = fn.Rows.flatMap(({k, l}) => k && l ? [[k, l]] : []);
    this.lineOf = new Map(placed);
    this.keysOf = grouped(placed.map(([key, line]) => [line, key]));
  }
}

/** A trail is what is selected, which is a node or some lines of the input, with its ancestors and descendants. */
class Trail {
  /**
   * @param {Item} item
   * @param {Lineage} lineage
   */
  constructor({row, lines, inlined, place}, lineage) {
    this.key = row.k;
    this.place = place ?? (row.l ? placeOf(row.l) : "No line");
    this.lines = new Set(lines ?? (row.l ? [row.l] : []));
    const keys = row.k ? [row.k] : [...this.lines, ...inlined ?? []].flatMap(line => lineage.keysOf.get(line) ?? []);
    const nodes = keys.filter(key => !lineage.aliases.has(key)), own = nodes.length ? nodes : keys;
    this.descendants = closure(own, lineage.successors);
    this.ancestors = closure(row.k ? own : [], lineage.predecessors);
    this.relatedLines = new Set([...this.lines, ...inlined ?? [], ...[...this.ancestors].map(key => lineage.lineOf.get(key))]);
  }

  /**
   * @param {Item} item
   * @returns {Item["light"]}
   */
  lightOf({row: {k = 0, l = 0}, lines, inlined = []}) {
    if (lines) {
      if (lines.some(line => this.lines.has(line))) return "own";
      return [...lines, ...inlined].some(line => this.relatedLines.has(line)) ? "kin" : undefined;
    }
    if (this.key ? k === this.key : this.lines.has(l)) return "own";
    return this.descendants.has(k) || this.ancestors.has(k) ? "kin" : undefined;
  }

  /** @param {Item[] | undefined} assembly */
  summary(assembly) {
    if (!assembly) return this.place;
    const lit = assembly.filter(item => item.light && item.row.c === "instruction");
    const shared = lit.filter(item => !this.lines.has(item.row.l ?? 0)).length;
    const count = `${this.place}: ${lit.length} instruction${lit.length === 1 ? "" : "s"}`;
    if (!shared) return count;
    return `${count}, ${shared < lit.length ? `${shared} of them ` : ""}shared with other lines`;
  }

  /**
   * What a pass did to the selection. Of the nodes that one rule made from it, the first stands for all.
   * @param {Column} column
   * @returns {PassEvent[]}
   */
  eventsIn(column) {
    const items = column.items.filter(item => item.event !== undefined && this.descendants.has(item.row.k ?? 0));
    const removed = items.filter(item => item.mark === "removed");
    // A removal names what took its place.
    const added = items.filter(item => item.mark === "added" && (!removed.length || item.row.k === this.key));
    return [
      ...[...grouped(added.map(item => [item.event, item])).values()].map(([item, ...rest]) => ({column, item, more: rest.length})),
      ...removed.map(item => ({column, item, more: 0})),
    ];
  }
}

/** A selector lights a trail on a board, and tells its story. */
class Selector {
  static longestStory = 200;

  /**
   * @param {FunctionHistory} fn
   * @param {Board} board
   * @param {HTMLOutputElement} status
   * @param {HTMLElement} story
   */
  constructor(fn, board, status, story) {
    this.lineage = new Lineage(fn);
    this.board = board;
    this.status = status;
    this.story = story;
    this.summary = "";
    this.clear();
  }

  clear() {
    this.light(undefined);
    this.status.value = this.summary = "Click a line, a node or an instruction.";
    this.story.replaceChildren(element("p", "unused",
      "In a column, ↑ and ↓ select, and ← and → go to the next open one. Escape clears. / searches."));
  }

  /**
   * @param {Column} from
   * @param {Item} item
   */
  select(from, item) {
    if (!item.lines && !item.row.k && !item.row.l) return this.clear();
    const trail = new Trail(item, this.lineage), {board} = this;
    this.light(trail);
    // The ends matter most: the source, and the code.
    const partners = board.open.filter(column => column !== from && column.items.some(item => item.light));
    board.attend(from);
    board.favour(from, ...partners.slice(0, 1), ...partners.slice(-1), ...board.ranked.filter(c => partners.includes(c)));
    for (const column of partners) column.revealLight();
    this.status.value = this.summary = trail.summary(board.columns.find(column => column.title === "assembly")?.items);
    this.tell(trail);
  }

  /** @param {Trail | undefined} trail */
  light(trail) {
    for (const column of this.board.columns) {
      for (const item of column.items) item.light = trail?.lightOf(item);
      column.paintLight();
    }
  }

  /** @param {Trail} trail */
  tell(trail) {
    const events = this.board.columns.flatMap(column => trail.eventsIn(column));
    const told = events.slice(0, Selector.longestStory).map(({column, item, more}) => {
      const what = `${item.mark === "added" ? "added  " : "removed"} ${item.row.t}${more ? `, and ${more} more` : ""}`;
      const button = element("button", "", element("span", "pass", column.title), what, element("span", "why", item.event ?? ""));
      button.onclick = () => {
        column.goTo(item);
        this.board.attend(column);
      };
      return button;
    });
    this.story.replaceChildren(...told);
    this.story.scrollTo(0, 0);
    if (events.length > told.length) this.story.append(element("p", "unused", `and ${events.length - told.length} more`));
    if (events.length) return;
    const text = trail.descendants.size ? "No pass removed or rebuilt it." : "No node of this function comes from this line.";
    this.story.append(element("p", "unused", text));
  }
}
