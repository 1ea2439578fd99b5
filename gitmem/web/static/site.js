// The theme switch, copy buttons and keys. Every page reads without it.
(() => {
  const root = document.documentElement;
  const systemTheme = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

  // A browser may refuse storage; the choice then lasts for one page.
  function storage(use) {
    try {
      return use(localStorage);
    } catch {
      return null;
    }
  }

  // Choosing what the system has means following the system again.
  function switchTheme() {
    const next = (root.dataset.theme || systemTheme()) === "dark" ? "light" : "dark";
    root.dataset.theme = next === systemTheme() ? "" : next;
    storage((kept) => kept.setItem("theme", root.dataset.theme));
  }

  async function copy(button) {
    const code = button.previousElementSibling;
    let said = "Copied";
    try {
      await navigator.clipboard.writeText(code.textContent);
    } catch {
      getSelection().selectAllChildren(code);
      said = "Selected";
    }
    const status = document.getElementById("_said");
    button.textContent = status.textContent = said;
    setTimeout(() => {
      button.textContent = "Copy";
      status.textContent = "";
    }, 1500);
  }

  // In a note, the steps are its headings.
  function move(step) {
    const items = [...document.querySelectorAll("[data-item], article :is(h1, h2, h3)")].filter((each) => each.checkVisibility());
    const at = items.findIndex((item) => item.contains(document.activeElement));
    const next = at < 0 ? items.find((item) => item.getBoundingClientRect().top >= 0) : items[at + step];
    if (next) {
      next.tabIndex = -1;
      next.focus({ preventScroll: true });
      next.scrollIntoView({ block: next.hasAttribute("data-item") ? "nearest" : "start" });
    } else if (at >= 0) {
      document.querySelector(step > 0 ? "[rel=next]" : "[rel=prev]")?.focus();
    }
  }

  const item = () => document.activeElement.closest("[data-item]");

  // The top of the window is covered by the bars that stick there.
  function isInSight(element) {
    const { left, top, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(left + width / 2, top + height / 2));
  }

  // Never a command that the person cannot see: the chosen item's is brought into sight, or else the first in sight.
  function copyCommand() {
    const chosen = item();
    const box = chosen?.getBoundingClientRect();
    if (box && box.bottom > 0 && box.top < innerHeight) {
      const button = chosen.querySelector(".copy");
      button?.scrollIntoView({ block: "nearest" });
      button?.click();
    } else {
      [...document.querySelectorAll(".copy")].find(isInSight)?.click();
    }
  }

  const keys = {
    "/": () => {
      const input = document.querySelector("input[name=q]");
      input.focus();
      input.select();
    },
    j: () => move(1),
    k: () => move(-1),
    t: switchTheme,
    c: copyCommand,
  };

  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (event.target.matches("input")) {
      if (event.key === "Escape") event.target.blur();
    } else if (Object.hasOwn(keys, event.key)) {
      event.preventDefault();
      keys[event.key]();
    } else if (event.key === "Enter" && event.target === item()) {
      event.target.querySelector("[data-open], a")?.click();
    }
  });

  document.addEventListener("click", ({ target }) => {
    if (target.closest(".theme")) switchTheme();
    if (target.matches(".copy")) copy(target);
  });

  // Empty fields would only clutter the address.
  document.addEventListener("formdata", ({ formData }) => {
    for (const [name, value] of [...formData]) if (!value) formData.delete(name);
  });

  document.addEventListener("DOMContentLoaded", () => {
    if (matchMedia("(max-width: 860px)").matches) document.querySelector("[data-folds]")?.removeAttribute("open");
    // The site's policy forbids `style` attributes, which the layout of a formula needs.
    for (const part of document.querySelectorAll("math [data-style]")) part.style.cssText = part.dataset.style;
  });

  // The server holds each request for a moment, which paces this. The page that comes must open at its fragment.
  addEventListener("load", () => {
    if (!document.querySelector("[data-reloads]")) return;
    history.scrollRestoration = "manual";
    setTimeout(() => location.reload(), 200);
  });

  root.dataset.theme = storage((kept) => kept.getItem("theme")) ?? "";
  root.classList.add("scripted");
})();
