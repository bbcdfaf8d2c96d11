// Appended to a page by test_browser.py. Replaces the page by a list of its faults.
addEventListener("load", () => {
  const faults = performance.getEntriesByType("resource").map((entry) => `request: ${entry.name}`);
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
  let labels = 0;
  for (const figure of document.querySelectorAll("figure")) {
    const frame = figure.querySelector("svg").getBoundingClientRect();
    const where = figure.id || "status";
    const texts = [...figure.querySelectorAll("text")].map((text) => {
      // A box holds the line's spacing too, so only its core counts.
      const box = text.getBoundingClientRect();
      const upright = !/rotate\(-90/.test(text.getAttribute("transform"));
      const [x, y] = upright ? [0, box.height / 6] : [box.width / 6, 0];
      return { words: text.textContent, size: upright ? box.height : box.width,
               left: box.left + x, right: box.right - x, top: box.top + y, bottom: box.bottom - y };
    });
    labels += texts.length;
    texts.forEach((a, i) => {
      if (a.size < 11) faults.push(`${where}: '${a.words}' is too small`);
      if (a.left < frame.left || a.right > frame.right || a.top < frame.top || a.bottom > frame.bottom)
        faults.push(`${where}: '${a.words}' is clipped`);
      for (const b of texts.slice(i + 1))
        if (a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)
          faults.push(`${where}: '${a.words}' overlaps '${b.words}'`);
    });
  }
  document.body.innerHTML = '<pre id="measured"></pre>';
  document.querySelector("pre").textContent = JSON.stringify({ faults, labels });
});
