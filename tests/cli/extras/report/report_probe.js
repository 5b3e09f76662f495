// Appended to a report. It replaces the page with what the browser made of it.
addEventListener("load", () => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  all("details").forEach((details) => (details.open = true));
  const isClipped = (text) => {
    const own = text.getBoundingClientRect(), frame = text.ownerSVGElement.getBoundingClientRect();
    return own.left < frame.left - 1 || own.right > frame.right + 1 ||
           own.top < frame.top - 1 || own.bottom > frame.bottom + 1;
  };
  const page = document.documentElement;
  const facts = {
    sections: all("section").length,
    scripts: all("script").length - 1,
    outside: all("[src], link, [href]:not([href^='#'])").length,
    broken_links: all("nav a").filter((link) => !document.querySelector(link.hash)).length,
    empty_plots: all("svg").filter((svg) => !all(".line, .dot, .area").some(
        (mark) => svg.contains(mark) && mark.getBBox().width > 0)).length,
    clipped: all("svg text").filter(isClipped).length,
    overflow: page.scrollWidth - page.clientWidth,
    scrolled: all(".scroll").filter((box) => box.scrollWidth > box.clientWidth).length,
    abreast: all("table.of6").length,
    machine: all("[id^=network] .device").pop().firstChild.textContent,
    background: Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]),
    cell: all("#attention tbody th")[0].textContent,
    svg_text: all("#roofline .label")[0].textContent,
    attribute: all("#curves svg")[0].getAttribute("aria-label"),
  };
  page.textContent = "FACTS" + JSON.stringify(facts).replace(/[<>&]/g,
      (mark) => "\\u00" + mark.charCodeAt(0).toString(16)) + "\n";
});
