"use strict";

/** @typedef {{column: Column, item: Item, index: number}} Match the nth in an item */

/** A search marks some text in all columns. It opens them to show its matches, and leaves them as it found them. */
class Search {
  /**
   * @param {Board} board
   * @param {HTMLOutputElement} status
   */
  constructor(board, status) {
    this.board = board;
    this.status = status;
    /** @type {Match[]} */
    this.matches = [];
    this.at = -1;
    /** @type {(() => void) | undefined} undoes what was done to show the current match */
    this.putBack = undefined;
  }

  /** @param {string} query if empty, the search ends */
  find(query) {
    this.leave();
    const pattern = new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi");
    this.matches = [];
    this.at = -1;
    for (const column of this.board.columns) {
      for (const item of column.items) {
        const hits = query ? [...item.row.t.matchAll(pattern)] : [];
        item.found = hits.length ? hits.map(hit => [hit.index, hit.index + hit[0].length]) : undefined;
        for (const index of hits.keys()) this.matches.push({column, item, index});
      }
      column.paintFound();
    }
    this.status.value = this.matches.length ? `${this.matches.length} found. Enter goes to the next.` : "None found.";
  }

  /** @param {1 | -1} step */
  next(step) {
    const {matches} = this;
    if (!matches.length) return;
    this.leave();
    this.at = (Math.max(this.at + step, -1) + matches.length) % matches.length;
    const {column, item, index} = matches[this.at];
    this.putBack = this.remember(column);
    column.goTo(item);
    this.board.favour(column);
    const cell = column.cells.get(item), target = cell?.querySelectorAll("mark")[index] ?? cell;
    if (target) {
      target.classList.add("current");
      column.scrollTo(target, true);
    }
    this.status.value = `${this.at + 1} of ${matches.length}, in ${column.title}`;
  }

  leave() {
    this.board.main.querySelector(".current")?.classList.remove("current");
    this.putBack?.();
    this.putBack = undefined;
  }

  /**
   * Returns a function that puts a column back as it is now, unless the user has acted on it by then.
   * @param {Column} column
   */
  remember(column) {
    const {board} = this, {ranked} = board, {isOpen, picture, body: {scrollLeft, scrollTop}} = column;
    board.attended.clear();
    return () => {
      if (board.attended.has(column)) return;
      column.setDrawn(Boolean(picture));
      column.setOpen(isOpen);
      board.favour(...board.attended, ...ranked);
      if (picture) column.picture?.zoom(picture.scale / column.picture.scale);
      column.body.scrollTo(scrollLeft, scrollTop);
    };
  }
}
