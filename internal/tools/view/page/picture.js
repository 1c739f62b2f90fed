"use strict";

/** A picture is a graph's SVG in a pane, with zoom and pan. */
class Picture {
  static zoomStep = 1.25;
  static mostZoom = 4;
  /** How many pixels the pointer moves before a click becomes a drag. */
  static slack = 4;

  /**
   * @param {string} svg
   * @param {HTMLElement} pane
   */
  constructor(svg, pane) {
    const parsed = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
    if (!(parsed instanceof SVGSVGElement)) throw new Error("a picture is not SVG");
    this.svg = parsed;
    this.pane = pane;
    this.width = parsed.width.baseVal.value;
    this.height = parsed.height.baseVal.value;
    this.scale = 1;
    for (const link of parsed.querySelectorAll("a")) link.removeAttribute("xlink:href");
    this.svg.addEventListener("wheel", event => this.onWheel(event), {passive: false});
    this.svg.addEventListener("pointerdown", event => this.drag(event));
  }

  /**
   * The box of a node, or the part of one that is a projection.
   * @param {number} node
   * @returns {Element | null}
   */
  cellOf(node) {
    return this.svg.querySelector(`#n${node}, #a_n${node}`);
  }

  /** The scale at which the pane holds it all. */
  fitting() {
    return Math.min(this.pane.clientWidth / this.width, this.pane.clientHeight / this.height, 1);
  }

  /**
   * Zooms about a point of the window, which by default is the middle of the pane.
   * @param {number} factor
   * @param {{x: number, y: number}} [about]
   */
  zoom(factor, about) {
    const view = this.pane.getBoundingClientRect(), before = this.svg.getBoundingClientRect();
    const {x, y} = about ?? {x: view.x + view.width / 2, y: view.y + view.height / 2};
    this.scale = Math.min(Math.max(this.scale * factor, this.fitting()), Picture.mostZoom);
    this.svg.style.width = this.width * this.scale + "px";
    this.svg.style.height = this.height * this.scale + "px";
    const after = this.svg.getBoundingClientRect(), grown = after.width / before.width;
    this.pane.scrollBy(after.x + (x - before.x) * grown - x, after.y + (y - before.y) * grown - y);
  }

  /** Goes to the whole picture, or from there back to its natural size. */
  toggleFit() {
    this.zoom(this.scale > this.fitting() ? 0 : 1 / this.scale);
  }

  /** @param {WheelEvent} event */
  onWheel(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const pixelsPerStep = 100;
    this.zoom(Picture.zoomStep ** (-event.deltaY / pixelsPerStep), event);
  }

  /** @param {PointerEvent} start */
  drag(start) {
    if (start.button !== 0 || start.pointerType === "touch") return;
    const {scrollLeft, scrollTop} = this.pane, ended = new AbortController(), {signal} = ended;
    addEventListener("pointermove", ({x, y}) => {
      if (Math.hypot(x - start.x, y - start.y) < Picture.slack) return;
      this.svg.setPointerCapture(start.pointerId); // so the click that ends it hits no node
      this.pane.scrollTo(scrollLeft + start.x - x, scrollTop + start.y - y);
    }, {signal});
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => ended.abort(), {signal});
  }
}
