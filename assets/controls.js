// Turns clicks, choices and keys into actions, by the data- attributes that controls.py sets.
(() => {
  const qtlviz = (window.qtlviz ??= {});
  const SEARCH_RESULTS = 100;
  const all = (selector) => document.querySelectorAll(selector);

  function on(type, selector, handle) {
    const listener = (event) => {
      const element = event.target.closest?.(selector);
      if (element) handle(element, event);
    };
    document.addEventListener(type, listener, true);
  }

  on("click", "[data-act], a[data-view], [data-file]", (element, event) => {
    if (element.dataset.act) return qtlviz.send(element.dataset.act);
    if (element.dataset.file) return save(element);
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    qtlviz.follow(element.getAttribute("href"));
  });
  on("keydown", "tr[data-act]", (row, event) => event.key === "Enter" && event.target === row && row.click());
  on("click", "[data-cancel]", (button) => qtlviz.stop(button.dataset.cancel, true));
  on("click", "[data-resume]", (button) => qtlviz.stop(button.dataset.resume, false));
  on("change", "[data-change]", (control, { target }) => {
    const value = target.tagName === "SELECT" ? JSON.parse(target.value) : target.value;
    qtlviz.send(control.dataset.change, [value]);
  });
  on("input", "[data-slide]", (control, { target }) =>
    qtlviz.send(control.dataset.slide, [Number(target.value)], true),
  );
  on("cancel", "dialog", (dialog, event) => {
    if (event.target !== dialog) return;
    event.preventDefault();
    dialog.querySelector(".close").click();
  });
  on("click", "body", (_, { target }) => {
    for (const menu of all("details.menu[open]")) {
      if (!menu.querySelector("summary").contains(target)) menu.open = false;
    }
  });

  on("click", "[data-theme-switch]", () => {
    const { dataset } = document.documentElement;
    dataset.theme = dataset.theme === "dark" ? "light" : "dark";
    qtlviz.redraw();
    localStorage.setItem("qtlviz-theme", dataset.theme);
  });

  on("click", "[data-copy]", async (button) => {
    const code = document.getElementById(button.dataset.copy);
    getSelection().selectAllChildren(code);
    // The clipboard API is missing on a classroom's plain http address.
    if (navigator.clipboard) await navigator.clipboard.writeText(code.textContent);
    else document.execCommand("copy");
    button.classList.add("copied");
    setTimeout(() => button.classList.remove("copied"), 1500);
  });

  async function drawn({ figure, options, size }) {
    const body = await (await fetch(await Plotly.toImage(figure, options))).blob();
    const url = `/_qtlviz/finish/${options.format}?mm=${size[0]}&mm=${size[1]}`;
    const response = await fetch(url, { method: "POST", body });
    if (!response.ok) throw new Error("The browser could not draw a figure this large.");
    return response.blob();
  }

  async function save(button) {
    button.setAttribute("aria-busy", true);
    try {
      const response = await qtlviz.post("file", { name: button.dataset.file });
      const download = JSON.parse(response.headers.get("X-File-Name"));
      const toDraw = response.headers.get("Content-Type") === "application/json";
      const href = URL.createObjectURL(await (toDraw ? drawn(await response.json()) : response.blob()));
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      Object.assign(document.createElement("a"), { href, download }).click();
    } catch (error) {
      qtlviz.say(error.message);
    } finally {
      button.removeAttribute("aria-busy");
    }
  }

  function showTip(term) {
    const tip = document.getElementById("tip");
    tip.textContent = term.dataset.tip;
    tip.showPopover();
    const box = term.getBoundingClientRect();
    const fits = box.bottom + tip.offsetHeight + 12 < innerHeight;
    tip.style.left = `${Math.max(8, Math.min(box.left, innerWidth - tip.offsetWidth - 12))}px`;
    tip.style.top = `${fits ? box.bottom + 6 : box.top - tip.offsetHeight - 6}px`;
  }
  const hideTip = () => document.getElementById("tip").hidePopover();
  for (const type of ["pointerover", "focusin"]) on(type, "[data-tip]", showTip);
  for (const type of ["pointerout", "focusout", "click"]) on(type, "[data-tip]", hideTip);

  qtlviz.say = (text) => {
    const message = document.getElementById("message");
    message.firstChild.textContent = text;
    message.hidePopover();
    if (text) message.showPopover();
  };
  on("click", "#message button", () => qtlviz.say(""));

  // html.Select has no value of its own, and only a script can make a dialog modal.
  qtlviz.resetSelects = () => all("select[data-value]").forEach((s) => (s.value = s.dataset.value));
  new MutationObserver((changes) => {
    if (changes.every(({ target }) => target.closest?.(".figure"))) return;
    for (const select of all("select[data-value]")) {
      const state = select.dataset.value + select.innerHTML;
      if (select.state !== state) Object.assign(select, { state, value: select.dataset.value });
    }
    all("dialog:not([open])").forEach((dialog) => dialog.showModal());
    qtlviz.showProgress();
  }).observe(document.body, { subtree: true, childList: true, attributeFilter: ["data-value", "value"] });

  function matching(options, text) {
    const words = text.toLowerCase().split(/\s+/).filter(Boolean);
    const label = (option) => (option.label ?? option).toLowerCase();
    const found = options.filter((option) => words.every((word) => label(option).includes(word)));
    if (words.length) found.sort((a, b) => label(a).length - label(b).length);
    return found.slice(0, SEARCH_RESULTS);
  }

  // The one Dash callback. It runs when the root appears, and when a search box is used.
  (window.dash_clientside ??= {}).qtlviz = {
    searched() {
      qtlviz.mounted();
      for (const { prop_id, value } of dash_clientside.callback_context.triggered) {
        const dot = prop_id.lastIndexOf(".");
        if (!prop_id.startsWith("{")) continue;
        const id = JSON.parse(prop_id.slice(0, dot));
        if (prop_id.slice(dot) === ".value") {
          if (value != null) qtlviz.send(id.search, [value]);
          continue;
        }
        const every = dash_component_api.getLayout({ options: id.search }).props.data;
        // Dash clears a choice that is not among the options.
        const chosen = dash_component_api.getLayout(id).props.value;
        const kept = every.filter((option) => (option.value ?? option) === chosen);
        const options = [...new Set([...matching(every, value ?? ""), ...kept])];
        dash_clientside.set_props(id, { options });
      }
    },
  };
})();
