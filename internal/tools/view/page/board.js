"use strict";

/**
 * A board is the columns of one function. There are more than a window can hold, so the open ones
 * are pinned in view, as many as fit, and the rest scroll beneath them.
 */
class Board {
  /** Pixels that are left for the columns that are not pinned. */
  static gap = 96;

  /**
   * @param {HTMLElement} main
   * @param {Content[]} contents
   * @param {(column: Column, item: Item) => void} choose
   */
  constructor(main, contents, choose) {
    this.main = main;
    /** @type {ColumnListener} */
    const listener = {choose, reshape: column => this.attend(column), leave: (from, step) => this.moveFocus(from, step)};
    this.columns = contents.map(content => new Column(content, listener));
    /** The columns in the order of their claims to be in view. */
    this.ranked = [...new Set([this.columns[0], ...this.columns.toReversed()])];
    /** @type {Set<Column>} those that the user has acted on, since someone last cleared this */
    this.attended = new Set();

    main.replaceChildren(...this.columns.map(column => column.section));
    main.scrollLeft = 0;
    this.resizes = new ResizeObserver(() => this.pin());
    for (const [index, column] of this.columns.entries()) {
      this.resizes.observe(column.section);
      column.titleButton.onfocus = () => this.uncover(column);
      column.setOpen(Boolean(contents[index].startsOpen));
    }
    this.resizes.observe(main);
    this.pin();
    for (const column of this.columns) column.reveal(column.items.find(item => item.lines?.length || item.inlined?.length));
  }

  close() {
    this.resizes.disconnect();
  }

  get open() {
    return this.columns.filter(column => column.isOpen);
  }

  /** @param {Column} column one that the user has acted on */
  attend(column) {
    this.attended.add(column);
    this.favour(column);
  }

  /** @param {Column[]} columns to bring into view, the most wanted first */
  favour(...columns) {
    this.ranked = [...new Set([...columns, ...this.ranked])];
    this.pin();
  }

  pin() {
    const shares = this.open.reduce((sum, column) => sum + (column.picture ? 2 : 1), 0);
    this.main.style.setProperty("--shares", String(shares || 1));
    this.main.style.setProperty("--closed", String(this.columns.length - this.open.length));
    /** @type {Map<Column, number>} */
    const widths = new Map();
    let left = 0, right = 0;
    for (const column of this.ranked.filter(column => column.isOpen)) {
      const {width} = column.section.getBoundingClientRect();
      if (widths.size && right + width > this.main.clientWidth - Board.gap) continue;
      widths.set(column, width);
      right += width;
    }
    for (const column of this.columns) {
      const width = widths.get(column) ?? 0;
      right -= width;
      column.section.classList.toggle("pinned", widths.has(column));
      Object.assign(column.section.style, {left: left + "px", right: right + "px"});
      left += width;
    }
  }

  /** @param {Column} column one that the keyboard has reached, and that may lie beneath another */
  uncover(column) {
    const {section, titleButton} = column;
    if (!titleButton.matches(":focus-visible") || section.classList.contains("pinned")) return;
    this.main.scrollLeft = section.offsetLeft - parseFloat(section.style.left);
  }

  /**
   * @param {Column} from
   * @param {number} step
   */
  moveFocus(from, step) {
    const to = this.open[this.open.indexOf(from) + step];
    if (!to) return;
    this.favour(to, from);
    to.body.focus({preventScroll: true});
  }
}
