"use strict";

/** A viewer shows the function that the address names, so that Back, reloading and links all work. */
class Viewer {
  chooser = byId("function", HTMLSelectElement);
  query = byId("search", HTMLInputElement);
  status = byId("status", HTMLOutputElement);

  constructor() {
    for (const fn of page.Functions) this.chooser.append(new Option(fn.SourceName));
    this.shown = this.show();
    this.chooser.onchange = () => {
      location.hash = new URLSearchParams({function: page.Functions[this.chooser.selectedIndex].Name}).toString();
    };
    addEventListener("hashchange", () => {
      this.shown.board.close();
      this.shown = this.show();
      this.find();
    });
    this.query.oninput = () => this.find();
    addEventListener("keydown", event => this.onKey(event));
  }

  show() {
    const name = new URLSearchParams(location.hash.slice(1)).get("function");
    this.chooser.selectedIndex = Math.max(page.Functions.findIndex(fn => fn.Name === name), 0);
    const fn = page.Functions[this.chooser.selectedIndex];
    const board = new Board(byId("columns", HTMLElement), contentsOf(fn), (column, item) => selector.select(column, item));
    /** @type {Selector} */
    const selector = new Selector(fn, board, this.status, byId("story", HTMLElement));
    return {board, selector, search: new Search(board, this.status)};
  }

  find() {
    this.shown.search.find(this.query.value);
    if (!this.query.value) this.status.value = this.shown.selector.summary;
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const isSearching = event.target === this.query;
    if (event.key === "Enter" && isSearching) {
      this.shown.search.next(event.shiftKey ? -1 : 1);
    } else if (event.key === "Escape" && isSearching && this.query.value) {
      this.query.value = "";
      this.find();
    } else if (event.key === "Escape") {
      this.shown.selector.clear();
    } else if (event.key === "/" && !isSearching) {
      event.preventDefault();
      this.query.focus();
      this.query.select();
    }
  }
}

if (page.Functions.length) new Viewer();
else for (const control of document.querySelectorAll("select, input")) control.toggleAttribute("disabled");
