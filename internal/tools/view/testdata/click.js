// Runs after the page's own script, and leaves what it saw in the page's body.
const rows = (title, selector = ".row") => [...document.querySelectorAll(`[data-title="${title}"] ${selector}`)];
const texts = (title, selector) => rows(title, selector).map(row => row.textContent).join("\n");
const click = (title, text) => rows(title).find(row => row.textContent.includes(text)).click();
const seen = {};
try {
  click("source", "mul i32");
  seen.product = texts("assembly", ".lit");
  click("source", "icmp");
  seen.comparison = texts("assembly", ".lit");
  click("assembly", "imul");
  seen.origin = texts("source", ".lit");

  for (const button of document.querySelectorAll(".closed .title")) button.click();
  seen.reasons = [...document.querySelectorAll(".why")].map(row => row.textContent).join("\n");

  rows("parse", ".draw")[0].click();
  seen.picture = texts("parse", ".node.lit");
  seen.names = texts("parse", "svg");

  const box = document.getElementById("search");
  box.value = "IMUL";
  box.dispatchEvent(new Event("input"));
  seen.found = texts("assembly", ".found");
  seen.injected = String(document.querySelectorAll("img, b").length);
} catch (error) {
  seen.error = error.stack;
}
document.body.textContent = "SEEN " + btoa(String.fromCharCode(...new TextEncoder().encode(JSON.stringify(seen)))) + " ";
