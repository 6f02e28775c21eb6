// Requests to the server. Their paths are relative, so that each carries the address's token.

/** A refusal, in the form of a job's "mistake" or "questions" event. */
export class Problem extends Error {
  constructor(event) {
    super();
    this.event = typeof event === "string" ? { event: "mistake", pieces: [event] } : event;
  }
}

/** An accident, unlike a mistake, is no fault of any control. */
const GONE = {
  event: "mistake",
  pieces: ["twicefit is no longer running. Start it again, and use the page that it opens."],
  is_accident: true,
};

async function request(path, options) {
  const response = await fetch(`api/${path}`, options).catch(() => null);
  if (response?.ok) return response;
  throw new Problem(response ? await response.json().catch(() => GONE) : GONE);
}

export async function ask(path, body) {
  const sent = body instanceof Blob ? body : JSON.stringify(body);
  return (await request(path, body ? { method: "POST", body: sent } : {})).json();
}

/** Yield a job's events up to "done". Aborting the signal cancels the work on the server too. */
export async function* job(kind, body, signal) {
  const options = { method: "POST", body: JSON.stringify(body), signal };
  const response = await request(`jobs/${kind}`, options);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let [unfinished, isDone] = ["", false];
  for (let chunk; (chunk = (await reader.read().catch(() => ({}))).value);) {
    const lines = chunk.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    for (const event of lines.map((line) => JSON.parse(line))) {
      if (["mistake", "questions"].includes(event.event)) throw new Problem(event);
      isDone = event.event === "done";
      yield event;
    }
  }
  if (!isDone) throw new Problem(GONE);
}

/** One line of work, of which only the latest request counts. */
export class Task {
  /** One of "idle", "working", "done", "failed" and "cancelled". */
  status = "idle";
  key = "null";

  constructor(kind, onEvent) {
    Object.assign(this, { kind, onEvent });
  }

  /** Begin, unless this very request was the last. A null body is no work. */
  want(body, delay = 0) {
    if (JSON.stringify(body) !== this.key) this.begin(body, delay);
  }

  begin(body, delay = 0) {
    this.controller?.abort();
    const { signal } = (this.controller = new AbortController());
    this.key = JSON.stringify(body);
    Object.assign(this, { status: body ? "working" : "idle", progress: null, problem: null });
    Object.assign(this, { warnings: [], hasDocument: false });
    if (body) setTimeout(this.#run.bind(this, JSON.parse(this.key), signal), delay);
  }

  again() {
    this.begin(JSON.parse(this.key));
  }

  cancel() {
    this.controller?.abort();
    this.status = "cancelled";
  }

  async #run(body, signal) {
    try {
      for await (const event of job(this.kind, body, signal)) {
        if (signal.aborted) return;
        if (event.event === "progress") this.progress = event;
        if (event.event === "document") this.hasDocument = true;
        if (event.event === "done")
          Object.assign(this, { status: "done", warnings: event.warnings });
        this.onEvent(event, this);
      }
    } catch (error) {
      if (signal.aborted) return;
      if (!(error instanceof Problem)) throw error;
      Object.assign(this, { status: "failed", problem: error.event });
      this.onEvent(error.event, this);
    }
  }
}
