// Keeps the page in step with its URL. Actions go to the server one request at a time, and the
// components that come back are merged into Dash's layout. qtlviz/ui/routes.py is the other end.
(() => {
  const qtlviz = (window.qtlviz ??= {});
  const html = document.documentElement;
  const tab = Math.random().toString(36).slice(2);
  const STREAM_MS = 1000;
  const RETRY_MS = 1000;

  let query = location.search.slice(1); // What the next actions apply to.
  let shown = ""; // The view on screen.
  let visits = 0; // Counts Back and Forward, which make an answer on its way obsolete.
  let queue = []; // {action, live}
  let dirty = true;
  let drawing = false;
  let watching = false;
  let offline = false;
  let drawnAt = 0;
  let tree = []; // The server's last components.
  let blobs = new Map();
  let blobTheme = null;
  let running = {}; // Job key -> how many streamed parts the page shows.
  let progress = {};
  let stopped = new Set();
  let dropped = [];
  let mounted;
  const ready = Promise.all([
    new Promise((resolve) => (mounted = resolve)),
    new Promise((resolve) => addEventListener("DOMContentLoaded", resolve)),
  ]);
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

  async function post(route, body) {
    const response = await fetch(`/_qtlviz/${route}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ tab, query, stopped: [...stopped], ...body }),
    });
    if (response.ok) return response;
    const text = await response.text();
    const refusal = new Error(text.startsWith("{") ? JSON.parse(text).message : text);
    throw Object.assign(refusal, { refused: true });
  }

  // A three-way merge: what the server did not change stays as it is in the live layout, so Dash
  // skips it, and a grid or a half-typed search keeps its state.
  function merge(live, before, after, resetValues) {
    if (Array.isArray(after)) {
      if (!Array.isArray(before) || live?.length !== before.length) return after;
      const items = after.map((item, i) => merge(live[i], before[i], item, resetValues));
      return items.length === live.length && items.every((item, i) => item === live[i])
        ? live
        : items;
    }
    const identity = (node) => node?.props && node.type + JSON.stringify(node.props.id);
    const name = identity(after);
    if (!name || name !== identity(before) || name !== identity(live)) return after;
    const props = { ...live.props };
    for (const key of new Set([...Object.keys(before.props), ...Object.keys(after.props)])) {
      const [old, value] = [before.props[key], after.props[key]];
      if (key === "children") {
        props[key] = merge(live.props[key], old, value, resetValues);
      } else if (key === "value" && after.namespace === "dash_core_components") {
        if (resetValues) props[key] = value;
      } else if (!same(old, value)) {
        props[key] = value;
      }
    }
    const changed = Object.keys(props).some((key) => props[key] !== live.props[key]);
    return changed ? { ...after, props } : live;
  }

  const large = new WeakSet();
  const same = (a, b) =>
    a === b || (!large.has(a) && !large.has(b) && JSON.stringify(a) === JSON.stringify(b));

  function fillBlobs(node, find) {
    if (Array.isArray(node)) return node.forEach((child) => fillBlobs(child, find));
    for (const [key, value] of Object.entries(node?.props ?? {})) {
      if (value?.$blob) node.props[key] = find(value.$blob);
      else if (key === "children") fillBlobs(value, find);
    }
  }

  // On a projector the page's text grows, and a figure's must grow with it.
  function enlarged(blob) {
    const style = blob?.layout?.template?.layout;
    const factor = Math.max(1, parseFloat(getComputedStyle(html).fontSize) / 16);
    for (const part of [style, style?.xaxis?.title, style?.yaxis?.title]) {
      if (part?.font?.size) part.font.size *= factor;
    }
    return blob;
  }

  function show(answer, resetValues) {
    const kept = new Map();
    fillBlobs(answer.page.tree, (digest) => {
      const value = kept.get(digest) ?? enlarged(answer.blobs[digest]) ?? blobs.get(digest);
      kept.set(digest, value);
      large.add(value);
      return value;
    });
    blobs = kept;
    const live = dash_component_api.getLayout("root").props.children;
    const children = merge(live, tree, answer.page.tree, resetValues);
    tree = answer.page.tree;
    if (children !== live) dash_clientside.set_props("root", { children });
    if (resetValues) qtlviz.resetSelects();
    document.title = answer.page.title;
  }

  async function drawOnce() {
    const [sent, visit, theme] = [queue, visits, html.dataset.theme];
    const request = {
      shown,
      dropped,
      actions: sent.map((item) => item.action),
      held: theme === blobTheme ? [...blobs.keys()] : [],
      dark: theme === "dark",
    };
    [queue, dropped, dirty] = [[], [], false];
    let answer;
    try {
      answer = await (await post("draw", request)).json();
    } catch (error) {
      await ready;
      if (error.refused) return qtlviz.say(error.message);
      [queue, dirty, offline] = [[...sent, ...queue], true, true];
      qtlviz.say("qtlviz is not answering. Start it again, and this page will carry on.");
      return pause(RETRY_MS);
    }
    await ready;
    if (visit !== visits) return;
    const { page } = answer;
    const moved = query !== shown || sent.length > 0;
    if (page.message || moved || offline) qtlviz.say(page.message);
    const replace = page.replace || sent.every((item) => item.live);
    if (`?${page.query}` !== location.search) {
      history[replace ? "replaceState" : "pushState"](null, "", `?${page.query}`);
    }
    const pageOf = (text) => new URLSearchParams(text).get("page");
    if (pageOf(page.query) !== pageOf(shown)) scrollTo(0, 0);
    query = shown = page.query;
    [running, offline, blobTheme, drawnAt] = [page.running, false, theme, Date.now()];
    if (!dirty) stopped = new Set(page.stopped);
    show(answer, moved && !queue.length);
  }

  async function draw() {
    dirty = true;
    if (drawing) return;
    drawing = true;
    try {
      while (dirty) {
        html.toggleAttribute("data-changing", query !== shown || queue.some((item) => !item.live));
        html.dataset.state = "drawing";
        await drawOnce();
      }
    } finally {
      drawing = false;
      html.removeAttribute("data-changing");
      html.dataset.state = Object.keys(running).length ? "working" : "idle";
    }
    watch();
  }

  async function watch() {
    if (watching) return;
    watching = true;
    while (!drawing && Object.keys(running).length) {
      const asked = running;
      progress = await post("progress", { jobs: Object.keys(asked) })
        .then((response) => response.json())
        .catch(() => pause(RETRY_MS).then(() => ({})));
      qtlviz.showProgress();
      const due = Date.now() - drawnAt > STREAM_MS;
      const news = (key) => !progress[key] || (due && progress[key][2] !== asked[key]);
      if (asked === running && Object.keys(asked).some(news)) draw();
    }
    watching = false;
  }

  Object.assign(qtlviz, {
    mounted,
    redraw: draw,
    post,

    // `on` is what act() gave in Python. Live actions, as from a slider, leave no history.
    send(on, values = [], live = false) {
      if (live) queue = queue.filter((item) => item.live !== on);
      queue.push({ action: [...JSON.parse(on), ...values], live: live && on });
      draw();
    },

    follow: (href) => qtlviz.send('["actions.follow"]', [shown, href.slice(1)]),

    stop(key, stop) {
      stopped[stop ? "add" : "delete"](key);
      dropped.push(key);
      draw();
    },

    showProgress() {
      for (const job of document.querySelectorAll("[data-job]")) {
        const [fraction, step] = progress[job.dataset.job] ?? [0, ""];
        const bar = job.querySelector(".bar");
        bar.style.setProperty("--done", fraction);
        bar.setAttribute("aria-valuenow", Math.round(100 * fraction));
        job.querySelector(".step").dataset.text = step;
      }
    },
  });

  addEventListener("popstate", () => {
    [query, queue] = [location.search.slice(1), []];
    visits += 1;
    draw();
  });
  draw();
})();
