// Calls to the server. A refusal is thrown as an Error with the server's `error` and `findings`.

async function call(path, options) {
  let response;
  try {
    response = await fetch(`api/${path}`, options);
  } catch {
    throw new Error("The server does not answer. Is likely serve still running?");
  }
  if (response.ok) return response.json();
  const problem = await response.json().catch(() => ({}));
  throw Object.assign(new Error(`The server failed (${response.status}).`), problem);
}

export const get = (path, query) => call(query ? `${path}?${new URLSearchParams(query)}` : path);

export const post = (path, body) =>
  call(path, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });

/** Wraps a job so that one runs at a time, and of those that wait only the newest. */
export function newestOnly(job) {
  let waiting = null;
  let running = false;
  return async (...values) => {
    waiting = values;
    if (running) return;
    running = true;
    try {
      while (waiting) {
        const next = waiting;
        waiting = null;
        await job(() => waiting === null, ...next);
      }
    } finally {
      running = false;
    }
  };
}
