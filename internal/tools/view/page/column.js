"use strict";

/**
 * What a column tells its board.
 * @typedef {object} ColumnListener
 * @property {(column: Column, item: Item) => void} choose
 * @property {(column: Column) => void} reshape the user has opened or closed it, or changed its form
 * @property {(column: Column, step: number) => void} leave the focus should go to a neighbour
 */

/** A column shows items as text or as a picture. It makes their cells when it is first opened. */
class Column {
  static chunkRows = 100;
  static rowHeight = 18; // pixels, as in page.css

  /**
   * @param {Content} content
   * @param {ColumnListener} listener
   */
  constructor({title, items, pass}, listener) {
    this.title = title;
    this.items = items;
    this.pass = pass;
    this.listener = listener;
    /** @type {Map<Item, Element>} */
    this.cells = new Map();
    /** @type {Map<EventTarget, Item>} */
    this.itemOf = new Map();
    /** @type {Picture | undefined} */
    this.picture = undefined;
    /** @type {Item | undefined} where the keyboard is */
    this.cursor = undefined;

    this.body = element("div", "body");
    Object.assign(this.body, {tabIndex: 0, role: "listbox", ariaLabel: title});
    this.body.onclick = event => this.onClick(event);
    this.body.onkeydown = event => this.onKey(event);
    this.titleButton = this.button("title", title + " ", () => this.setOpen(!this.isOpen));
    this.titleButton.append(element("small", "", this.summary()));
    Object.assign(this.titleButton, {disabled: !items.length, ariaExpanded: "false", title});
    this.drawButton = this.button("tool draw", "picture", () => this.setDrawn(!this.picture));
    Object.assign(this.drawButton, {disabled: !pass?.Picture, title: pass?.NoPicture ?? ""});
    const tools = pass?.Picture || pass?.NoPicture ? [...this.zoomButtons(), this.drawButton] : [];
    this.section = element("section", "closed", element("h2", "", this.titleButton, ...tools), this.body);
    this.section.classList.toggle("unchanged", !items.length);
    this.section.dataset.title = title;
  }

  /**
   * @param {string} className
   * @param {string} text
   * @param {() => void} act
   */
  button(className, text, act) {
    const button = element("button", className, text);
    button.onclick = () => {
      act();
      this.listener.reshape(this);
    };
    return button;
  }

  zoomButtons() {
    /** @type {(text: string, title: string, act: () => void) => HTMLButtonElement} */
    const button = (text, title, act) => Object.assign(this.button("tool zoom", text, act), {title});
    return [
      button("−", "Zoom out ( - )", () => this.picture?.zoom(1 / Picture.zoomStep)),
      button("+", "Zoom in ( + )", () => this.picture?.zoom(Picture.zoomStep)),
      button("fit", "The whole picture, or its natural size ( 0 )", () => this.picture?.toggleFit()),
    ];
  }

  summary() {
    if (!this.items.length) return "no change";
    const counts = grouped(this.items.map(item => [item.mark, item]));
    const signs = /** @type {const} */ ([["added", "+"], ["changed", "~"], ["removed", "−"]]);
    return signs.flatMap(([mark, sign]) => counts.has(mark) ? sign + counts.get(mark)?.length : []).join(" ");
  }

  get isOpen() {
    return !this.section.classList.contains("closed");
  }

  /** @param {boolean} open */
  setOpen(open) {
    if (open === this.isOpen) return;
    this.section.classList.toggle("closed", !open);
    this.titleButton.ariaExpanded = String(open);
    if (open && !this.cells.size) this.fill();
    if (open) this.revealLight();
  }

  /** @param {boolean} drawn */
  setDrawn(drawn) {
    if (drawn === Boolean(this.picture)) return;
    this.picture = drawn && this.pass?.Picture ? new Picture(this.pass.Picture, this.body) : undefined;
    this.section.classList.toggle("drawn", drawn);
    this.drawButton.textContent = drawn ? "text" : "picture";
    this.fill();
    this.body.scrollTo(0, 0);
    this.reveal(this.litRun()[0] ?? this.cells.keys().next().value);
  }

  fill() {
    this.cells = new Map();
    if (this.picture) this.fillPicture(this.picture);
    else this.fillText();
    this.itemOf = new Map([...this.cells].map(([item, cell]) => [cell, item]));
    this.paintLight();
    this.paintFound();
  }

  fillText() {
    this.body.replaceChildren();
    for (let first = 0; first < this.items.length; first += Column.chunkRows) {
      const chunk = element("div", "chunk");
      for (const item of this.items.slice(first, first + Column.chunkRows)) {
        const cell = element("div", `row ${item.row.c ?? ""} ${item.mark ?? ""}`, item.row.t);
        cell.role = "option";
        if (item.number) cell.dataset.number = String(item.number);
        this.cells.set(item, chunk.appendChild(cell));
      }
      chunk.style.height = chunk.childElementCount * Column.rowHeight + "px";
      this.body.append(chunk);
    }
  }

  /** @param {Picture} picture */
  fillPicture(picture) {
    this.body.replaceChildren(picture.svg);
    for (const item of this.items) {
      const cell = item.row.n && item.mark !== "removed" && picture.cellOf(item.row.n);
      if (!cell) continue;
      cell.classList.add("cell");
      cell.role = "option";
      this.cells.set(item, cell);
    }
  }

  paintLight() {
    this.section.classList.toggle("has-lit", this.items.some(item => item.light));
    for (const [item, cell] of this.cells) {
      cell.classList.toggle("lit", Boolean(item.light));
      cell.classList.toggle("kin", item.light === "kin");
    }
  }

  paintFound() {
    this.section.classList.toggle("has-found", this.items.some(item => item.found));
    for (const [{row, found}, cell] of this.cells) {
      const hadMarks = cell.classList.contains("found");
      cell.classList.toggle("found", Boolean(found));
      if (this.picture || !found && !hadMarks) continue;
      let next = 0;
      cell.replaceChildren();
      for (const [start, end] of found ?? []) {
        cell.append(row.t.slice(next, start), element("mark", "", row.t.slice(start, end)));
        next = end;
      }
      cell.append(row.t.slice(next));
    }
  }

  /** The items that best stand for the selection here: the longest run of the brightest. */
  litRun() {
    const shown = [...this.cells.keys()], brightest = shown.some(item => item.light === "own") ? "own" : "kin";
    let best = {start: 0, end: 0}, start = 0;
    for (const [index, item] of shown.entries()) {
      if (item.light !== brightest) start = index + 1;
      else if (index + 1 - start > best.end - best.start) best = {start, end: index + 1};
    }
    return shown.slice(best.start, best.end);
  }

  revealLight() {
    const run = this.litRun();
    this.reveal(run.at(-1));
    this.reveal(run[0]);
  }

  /** @param {Item | undefined} item */
  reveal(item) {
    const cell = item && this.cells.get(item);
    if (!cell) return;
    this.scrollTo(cell, Boolean(this.picture));
    this.body.querySelector(".cursor")?.classList.remove("cursor");
    cell.classList.add("cursor");
    this.cursor = item;
    Object.assign(this.body, {ariaActiveDescendantElement: cell});
  }

  /**
   * Opens the column at an item, as text if its picture lacks that.
   * @param {Item} item
   */
  goTo(item) {
    this.setOpen(true);
    if (!this.cells.has(item)) this.setDrawn(false);
    this.reveal(item);
  }

  /**
   * Scrolls the column, and not the page, if something in it is out of view.
   * @param {Element} target
   * @param {boolean} alsoSideways
   */
  scrollTo(target, alsoSideways) {
    // A chunk has no width until it is laid out, which would otherwise wait for the next frame.
    const chunk = target.closest(".chunk");
    if (alsoSideways && chunk instanceof HTMLElement) chunk.style.contentVisibility = "visible";
    const view = this.body.getBoundingClientRect(), box = target.getBoundingClientRect();
    /** @type {(start: number, size: number, room: number) => number} */
    const distance = (start, size, room) => start >= 0 && start + size <= room ? 0 : start - Math.max(room - size, 0) / 3;
    const sideways = alsoSideways ? distance(box.x - view.x, box.width, this.body.clientWidth) : 0;
    this.body.scrollBy(sideways, distance(box.y - view.y, box.height, this.body.clientHeight));
  }

  /** @param {Item | undefined} item */
  choose(item) {
    if (!item) return;
    this.reveal(item);
    this.listener.choose(this, item);
  }

  /** @param {MouseEvent} event */
  onClick(event) {
    this.choose(event.composedPath().map(target => this.itemOf.get(target)).find(Boolean));
  }

  /**
   * Selects the item some way from the cursor, among those that are tied to anything.
   * @param {number} step
   */
  move(step) {
    const isTied = (/** @type {Item} */ item) => item.lines?.length || item.inlined?.length ||
      item.row.c !== "why" && (item.row.k || item.row.l);
    const stops = [...this.cells.keys()].filter(item => item === this.cursor || isTied(item));
    const at = this.cursor ? stops.indexOf(this.cursor) : -1;
    this.choose(stops[Math.min(Math.max(at + step, 0), stops.length - 1)]);
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const screenful = Math.floor(this.body.clientHeight / Column.rowHeight);
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowUp: () => this.move(-1),
      ArrowDown: () => this.move(1),
      PageUp: () => this.move(-screenful),
      PageDown: () => this.move(screenful),
      Home: () => this.move(-Infinity),
      End: () => this.move(Infinity),
      Enter: () => this.move(0),
      ArrowLeft: () => this.listener.leave(this, -1),
      ArrowRight: () => this.listener.leave(this, 1),
      "+": () => this.picture?.zoom(Picture.zoomStep),
      "-": () => this.picture?.zoom(1 / Picture.zoomStep),
      "0": () => this.picture?.toggleFit(),
    };
    const isBrowsers = event.ctrlKey || event.metaKey || event.altKey || event.shiftKey && event.key.startsWith("Arrow");
    if (isBrowsers || !Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]();
  }
}
