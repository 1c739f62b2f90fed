"use strict";
// What the tests ask of a page. They go by what is on the screen, and know nothing of its script.

const probe = {
  /**
   * The first element of a kind whose text matches.
   * @param {string} selector
   * @param {string} pattern
   */
  find(selector, pattern) {
    const found = [...document.querySelectorAll(selector)].find(e => new RegExp(pattern).test(e.textContent ?? ""));
    if (!found) throw new Error(`no ${selector} matches ${pattern}`);
    return found;
  },

  /**
   * Scrolls to an element, as a user would before clicking it, and gives a point on it.
   * @param {string} selector
   * @param {string} pattern
   */
  aim(selector, pattern) {
    const target = probe.find(selector, pattern), main = probe.find("main", "");
    const pane = target.closest(".body, footer");
    if (pane && !probe.pointOn(target)) {
      const box = target.getBoundingClientRect(), view = pane.getBoundingClientRect();
      pane.scrollBy(box.x - view.x - 20, box.y - view.y - view.height / 2);
    }
    const chunk = target.closest(".chunk");
    if (chunk instanceof HTMLElement) chunk.style.contentVisibility = "visible";
    for (let left = 0; !probe.pointOn(target) && left < main.scrollWidth; left += 20) main.scrollLeft = left;
    const point = probe.pointOn(target);
    if (!point) throw new Error(`${selector} ${pattern} cannot be reached`);
    return point;
  },

  /**
   * A point at the start of an element, if the element shows there.
   * @param {Element} target
   */
  pointOn(target) {
    const box = target.getBoundingClientRect(), x = box.x + Math.min(box.width / 2, 30), y = box.y + box.height / 2;
    return target.contains(document.elementFromPoint(x, y)) ? [x, y] : undefined;
  },

  /**
   * The text of some elements, a line for each.
   * @param {string} selector
   * @param {boolean} onlyInView
   */
  texts(selector, onlyInView) {
    const all = [...document.querySelectorAll(selector)].filter(e => !onlyInView || probe.pointOn(e));
    return all.map(e => e.textContent?.replace(/\s+/g, " ").trim()).join("\n");
  },

  /** The least contrast of any text with its ground, and the text that has it. */
  leastContrast() {
    /** @type {(colour: string) => number} */
    const luminance = colour => {
      const [r, g, b] = (colour.match(/[\d.]+/g) ?? []).map(channel => Number(channel) / 255)
        .map(c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
      return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    /** @type {(e: Element | null) => string} */
    const groundOf = e => {
      const colour = e ? getComputedStyle(e).backgroundColor : "rgb(255, 255, 255)";
      return e && colour === "rgba(0, 0, 0, 0)" ? groundOf(e.parentElement) : colour;
    };
    const contrasts = [...document.querySelectorAll("body :not(script, svg *)")].flatMap(e => [null, "::before"].map(part => {
      const ratio = luminance(getComputedStyle(e, part).color) / luminance(groundOf(e));
      return {ratio: Math.max(ratio, 1 / ratio), text: `${e.className}: ${e.textContent?.slice(0, 40)}`};
    }));
    return contrasts.reduce((a, b) => a.ratio <= b.ratio ? a : b);
  },
};
